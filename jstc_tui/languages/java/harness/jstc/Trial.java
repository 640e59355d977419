package jstc;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Compiles test classes and runs them with the project's JUnit. Takes the manifest, a request, the file for the report,
 * and the file for the verdicts on mutants.
 */
public final class Trial {
    /**
     * `sources` maps file names to text, and `helpers` is a path to further ones that they may need. `classpath` has
     * JUnit too. With a `seed`, tests run in a random order. `processing` are javac's options for annotation processors.
     */
    record Request(Map<String, String> sources, List<String> classes, String classpath, String helpers,
            List<String> processing, int seed, int seconds, List<Integer> mutants) {}

    /** Tests go by `class#method`. `reached` has the mutants that each class's tests come by. */
    record Report(List<Compiler.Problem> problems, List<String> passed, Map<String, String> failed, Set<Integer> hits,
            Map<String, Set<Integer>> reached) {}

    private static final int MAX_CAUSES = 20;

    private Trial() {}

    public static void main(String[] args) throws Exception {
        Worker.Manifest manifest = Worker.JSON.fromJson(Files.readString(Path.of(args[0])), Worker.Manifest.class);
        Request request = Worker.JSON.fromJson(Files.readString(Path.of(args[1])), Request.class);
        Compiler.Compiled compiled = compile(request, manifest.release());
        Report report = new Report(compiled.problems(), new ArrayList<>(), new TreeMap<>(), new TreeSet<>(), new TreeMap<>());
        Worker.silence();
        Runs runs = new Runs(request.seconds());
        if (compiled.problems().isEmpty()) {
            Project project = new Project(manifest, request.classpath() + File.pathSeparator + onDisk(compiled.classes()), false);
            project.add(compiled.classes(), false);
            run(project, request, runs);
            report.hits().addAll(Probes.ids(runs.hits()));
        }
        for (Runs.Result result : runs.results) {
            if (result.failure() != null) report.failed().put(result.test(), described(result.failure()));
            else report.passed().add(result.test());
            report.reached().computeIfAbsent(result.test().split("[$#]")[0], key -> new TreeSet<>()).addAll(Probes.ids(result.infected()));
        }
        Files.writeString(Path.of(args[2]), Worker.JSON.toJson(report));
        if (compiled.problems().isEmpty()) new Mutants(runs, Path.of(args[3])).judge(request.mutants());
        Runtime.getRuntime().halt(0);
    }

    /** Processors take a while to start, and few tests need them. */
    private static Compiler.Compiled compile(Request request, String release) {
        String visible = request.classpath() + (request.helpers().isEmpty() ? "" : File.pathSeparator + request.helpers());
        Compiler.Compiled plain = new Compiler(visible, release, List.of()).compile(request.sources());
        if (plain.problems().isEmpty() || request.processing().isEmpty()) return plain;
        return new Compiler(visible, release, request.processing()).compile(request.sources());
    }

    /** Frameworks such as Spring read test classes as resources. */
    private static Path onDisk(Map<String, byte[]> classes) throws IOException {
        Path folder = Files.createTempDirectory("classes");
        for (String name : classes.keySet()) {
            Path file = folder.resolve(name.replace('.', '/') + ".class");
            Files.createDirectories(file.getParent());
            Files.write(file, classes.get(name));
        }
        return folder;
    }

    private static String described(Throwable failure) {
        Throwable root = failure;
        for (int depth = 0; depth < MAX_CAUSES && root.getCause() != null; depth++) root = root.getCause();
        return root == failure ? failure.toString() : failure + ", caused by " + root;
    }

    private static void run(Project project, Request request, Runs runs) throws ReflectiveOperationException {
        List<Class<?>> left = new ArrayList<>();
        request.classes().forEach(name -> left.add(project.load(name)));
        left.removeIf(type -> Modifier.isAbstract(type.getModifiers()));
        for (List<String> known : List.of(List.of("JUnit4", "org.junit.runner.JUnitCore"),
                List.of("Platform", "org.junit.platform.launcher.Launcher"))) {
            if (left.isEmpty() || !project.has(known.get(1))) continue;
            Framework framework = (Framework) project.load("jstc.junit." + known.get(0)).getConstructor().newInstance();
            List<Class<?>> own = left.stream().filter(framework::runs).toList();
            left.removeAll(own);
            framework.run(own, request.seed(), runs);
        }
    }
}
