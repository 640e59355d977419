package jstc;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Code that is not data: `Raw` expressions and opaque tests. Each is compiled once. */
final class Snippets {
    private static final String ASSERTIONS =
            "import static org.junit.jupiter.api.Assertions.*; import static org.mockito.Mockito.*;\n";
    private final Project project;
    private final Map<String, String> names = new HashMap<>(); // source -> the class that it became
    private final Map<String, String> problems = new HashMap<>();
    private Compiler compiler;

    Snippets(Project project) {
        this.project = project;
    }

    int compilations() {
        return names.size();
    }

    /** Its static type is that of its value. It names classes in full. */
    Expr expression(String source) {
        Method method = compiled("", "return " + source + ";");
        String shown = source.replaceAll("(?<![\\w.\"/])([a-z]\\w*(?:\\.[a-z]\\w*)*)\\.([A-Z]\\w*)", "`$1|$2`");
        try {
            return new Expr(Types.nameable(invoke(method, null).getClass()), shown, () -> invoke(method, null));
        } catch (Throwable error) {
            throw new Misfit(source + " has no value: " + error);
        }
    }

    /** Opaque code may begin with lines that name its package and imports. */
    Expr.Action test(String code) {
        Map<Boolean, String> parts = code.lines().collect(
                Collectors.partitioningBy(line -> line.matches("(package|import) [^;]+;"), Collectors.joining("\n")));
        Method method = compiled(parts.get(true), "if (true) {\n" + parts.get(false) + "\n} return null;");
        return () -> invoke(method, code.contains("tempDir") ? Guard.folder() : null);
    }

    private static Object invoke(Method method, Path folder) throws Throwable {
        try {
            return method.invoke(null, folder);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }

    private Method compiled(String head, String body) {
        String key = head + body;
        if (!names.containsKey(key)) {
            String name = "Candidate" + names.size();
            String source = head + ASSERTIONS + "public class " + name
                    + " { public static java.lang.Object run(java.nio.file.Path tempDir) throws java.lang.Exception {" + body + "} }";
            String visible = System.getProperty("java.class.path") + File.pathSeparator + project.manifest.classpath();
            if (compiler == null) compiler = new Compiler(visible, project.manifest.release(), List.of());
            Compiler.Compiled result = compiler.compile(Map.of(name + ".java", source));
            project.add(result.classes(), true);
            names.put(key, result.classes().keySet().stream().filter(one -> one.endsWith(name)).findFirst().orElse(""));
            problems.put(key, result.problems().stream().limit(3)
                    .map(problem -> problem.message().replaceAll(" location: class \\S*" + name, "")).collect(Collectors.joining("; ")));
        }
        if (!problems.get(key).isEmpty()) throw new Misfit("it does not compile: " + problems.get(key));
        try {
            return project.load(names.get(key)).getMethod("run", Path.class);
        } catch (NoSuchMethodException broken) {
            throw new Misfit("it does not compile: its braces do not match");
        }
    }
}
