package jstc;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.*;

/** Compiles source text in memory, against the project. */
final class Compiler {
    record Problem(String file, long line, String message) {}

    record Compiled(Map<String, byte[]> classes, List<Problem> problems) {}

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
    private final List<String> options = new ArrayList<>(List.of("-nowarn", "-Xmaxerrs", "1000"));

    /** `release` is the project's version of Java, or empty. Without options for `processing`, no processor runs. */
    Compiler(String classpath, String release, List<String> processing) {
        String temporary = System.getProperty("java.io.tmpdir");
        options.addAll(List.of("-cp", classpath, "-d", temporary, "-s", temporary));
        options.addAll(processing.isEmpty() ? List.of("-proc:none") : processing);
        if (!release.isEmpty()) options.addAll(List.of("--release", release));
    }

    Compiled compile(Map<String, String> sources) {
        Map<String, byte[]> classes = new HashMap<>();
        Map<JavaFileObject, String> units = new java.util.LinkedHashMap<>();
        sources.forEach((name, text) -> units.put(source(name, text), name));
        JavaFileManager memory = new ForwardingJavaFileManager<>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location at, String name, JavaFileObject.Kind kind, FileObject from)
                    throws IOException {
                return kind == JavaFileObject.Kind.CLASS ? output(name, classes) : super.getJavaFileForOutput(at, name, kind, from);
            }
        };
        DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
        javac.getTask(null, memory, said, options, null, units.keySet()).call();
        List<Problem> problems = said.getDiagnostics().stream()
                .filter(one -> one.getKind() == Diagnostic.Kind.ERROR)
                .map(one -> new Problem(units.getOrDefault(one.getSource(), ""), one.getLineNumber(),
                        one.getMessage(Locale.ROOT).replaceAll("\\s+", " ")))
                .toList();
        return new Compiled(classes, problems);
    }

    private static JavaFileObject source(String name, String text) {
        return new SimpleJavaFileObject(new File("/" + name).toURI(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return text;
            }
        };
    }

    private static JavaFileObject output(String name, Map<String, byte[]> classes) {
        return new SimpleJavaFileObject(URI.create("memory:///compiled.class"), JavaFileObject.Kind.CLASS) {
            @Override
            public OutputStream openOutputStream() {
                return new ByteArrayOutputStream() {
                    @Override
                    public void close() {
                        classes.put(name, toByteArray());
                    }
                };
            }
        };
    }
}
