package jstc;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Compiles test classes and runs them with JUnit. Takes the manifest, a request, and the file for the report. */
public final class Trial {
    /**
     * `sources` maps file names to text, and `helpers` is a path to further ones that they may need. With a `seed`,
     * classes and methods run in a random order.
     */
    record Request(Map<String, String> sources, List<String> classes, String helpers, int seed, int seconds) {}

    /** Tests go by `class#method`. */
    record Report(List<Compiler.Problem> problems, List<String> passed, Map<String, String> failed, List<Integer> hits) {}

    private Trial() {}

    public static void main(String[] args) throws Exception {
        Worker.Manifest manifest = Worker.JSON.fromJson(Files.readString(Path.of(args[0])), Worker.Manifest.class);
        Request request = Worker.JSON.fromJson(Files.readString(Path.of(args[1])), Request.class);
        String visible = manifest.classpath() + (request.helpers().isEmpty() ? "" : File.pathSeparator + request.helpers());
        Compiler.Compiled compiled = new Compiler(visible, manifest.release()).compile(request.sources());
        Report report = new Report(compiled.problems(), new ArrayList<>(), new TreeMap<>(), new ArrayList<>());
        Worker.silence();
        if (compiled.problems().isEmpty()) {
            Project project = new Project(manifest.classpath(), manifest.packages(), false);
            project.add(compiled.classes(), false);
            run(project, request, report);
            report.hits().addAll(Probes.ids(Probes.hits));
        }
        Files.writeString(Path.of(args[2]), Worker.JSON.toJson(report));
        Runtime.getRuntime().halt(0);
    }

    private static void run(Project project, Request request, Report report) {
        LauncherDiscoveryRequestBuilder discovery = LauncherDiscoveryRequestBuilder.request()
                .selectors(request.classes().stream().map(name -> DiscoverySelectors.selectClass(project.load(name))).toList())
                .configurationParameter("junit.jupiter.execution.timeout.default", request.seconds() + "s");
        if (request.seed() != 0) {
            discovery.configurationParameters(Map.of(
                    "junit.jupiter.testmethod.order.default", "org.junit.jupiter.api.MethodOrderer$Random",
                    "junit.jupiter.testclass.order.default", "org.junit.jupiter.api.ClassOrderer$Random",
                    "junit.jupiter.execution.order.random.seed", String.valueOf(request.seed())));
        }
        LauncherFactory.create().execute(discovery.build(), new TestExecutionListener() {
            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (!test.isTest() || !(test.getSource().orElse(null) instanceof MethodSource source)) return;
                String name = source.getClassName() + "#" + source.getMethodName();
                if (result.getStatus() != TestExecutionResult.Status.FAILED) report.passed().add(name);
                else report.failed().put(name, String.valueOf(result.getThrowable().orElse(null)));
            }
        });
    }
}
