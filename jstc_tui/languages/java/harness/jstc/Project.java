package jstc;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The project's instrumented classes, and the loaders that serve them. A new loader resets static state. */
final class Project {
    final Instrumenter instrumenter;
    final Worker.Manifest manifest;
    private final Map<String, byte[]> classes = new HashMap<>();
    private final Map<String, String> packages; // source file -> its package and a dot
    private final Libraries libraries;
    private final Map<String, List<String>> annotations = new TreeMap<>(); // each class's, as descriptors
    private Loader loader;

    /** The first entry of the classpath is the folder of the project's own classes. */
    Project(Worker.Manifest manifest, String classpath, boolean guarded) throws IOException {
        this.manifest = manifest;
        packages = manifest.packages();
        List<URL> urls = new ArrayList<>();
        String[] entries = classpath.split(File.pathSeparator);
        for (String entry : entries) urls.add(Path.of(entry).toUri().toURL());
        if (!guarded) urls.add(Project.class.getProtectionDomain().getCodeSource().getLocation());
        libraries = new Libraries(urls.toArray(URL[]::new), guarded);
        List<ClassNode> nodes = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(Path.of(entries[0]))) {
            for (Path path : paths.filter(one -> one.toString().endsWith(".class")).sorted().toList()) {
                nodes.add(parse(Files.readAllBytes(path)));
            }
        }
        instrumenter = new Instrumenter(nodes, manifest.written());
        Set<String> indexed = new HashSet<>();
        packages.forEach((file, prefix) -> indexed.add(prefix.replace('.', '/') + file.substring(file.lastIndexOf('/') + 1)));
        for (ClassNode node : nodes) {
            if (indexed.contains(Instrumenter.fileOf(node))) instrumenter.instrument(node);
            if (guarded) Guarding.guard(node);
            if (node.visibleAnnotations != null) annotations.put(node.name.replace('/', '.'), node.visibleAnnotations.stream().map(one -> one.desc).toList());
            classes.put(node.name.replace('/', '.'), fitted(node, Path.of(entries[0], node.name + ".class")));
        }
        reload();
    }

    /** A method that its probes take past the JVM's limit of 64 KB goes without them. */
    private static byte[] fitted(ClassNode node, Path original) throws IOException {
        try {
            return bytes(node);
        } catch (MethodTooLargeException large) {
            Predicate<MethodNode> isIt = one -> one.name.equals(large.getMethodName()) && one.desc.equals(large.getDescriptor());
            node.methods.removeIf(isIt);
            parse(Files.readAllBytes(original)).methods.stream().filter(isIt).forEach(node.methods::add);
            return fitted(node, original);
        }
    }

    void reload() {
        loader = new Loader();
        Thread.currentThread().setContextClassLoader(loader);
        Probes.staticsTouched = false;
    }

    /** Serves these classes beside the project's, so that they share its packages. */
    void add(Map<String, byte[]> compiled, boolean guarded) {
        compiled.forEach((name, code) -> classes.put(name, guarded ? guarded(code) : code));
    }

    Class<?> load(String name) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException missing) {
            throw new Misfit("there is no class " + name);
        }
    }

    /** Its classes with an annotation whose name ends so. */
    List<Class<?>> annotated(String ending) {
        return annotations.keySet().stream().filter(name -> annotations.get(name).stream().anyMatch(one -> one.endsWith(ending + ";")))
                .<Class<?>>map(this::load).toList();
    }

    boolean has(String name) {
        return libraries.findResource(name.replace('.', '/') + ".class") != null;
    }

    String qualified(String file, String name) {
        return packages.getOrDefault(file, "") + name;
    }

    /** The source file of one of the project's classes, else null. */
    String fileOf(Class<?> type) {
        if (!owns(type)) return null;
        String source = "/" + type.getNestHost().getSimpleName() + ".java";
        String prefix = type.getPackageName().isEmpty() ? "" : type.getPackageName() + ".";
        return packages.keySet().stream()
                .filter(file -> ("/" + file).endsWith(source) && packages.get(file).equals(prefix))
                .findFirst().orElse(null);
    }

    static boolean owns(Class<?> type) {
        return type.getClassLoader() instanceof Loader;
    }

    /** The goal of entering it, or -1 if it is not the project's. */
    int entry(Executable target) {
        String member = target instanceof Method method
                ? method.getName() + Type.getMethodDescriptor(method)
                : "<init>" + Type.getConstructorDescriptor((java.lang.reflect.Constructor<?>) target);
        return instrumenter.entries.getOrDefault(Type.getInternalName(target.getDeclaringClass()) + "." + member, -1);
    }

    private static ClassNode parse(byte[] code) {
        ClassNode node = new ClassNode();
        new ClassReader(code).accept(node, 0);
        return node;
    }

    private static byte[] bytes(ClassNode node) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        return writer.toByteArray();
    }

    private static byte[] guarded(byte[] code) {
        ClassNode node = parse(code);
        Guarding.guard(node);
        return bytes(node);
    }

    private final class Loader extends ClassLoader {
        Loader() {
            super(libraries);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] code = classes.get(name);
            if (code == null) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, code, 0, code.length);
        }
    }

    /** The project's own versions of libraries come before the harness's. Guarded code shares the harness's JUnit and Mockito. */
    private static final class Libraries extends URLClassLoader {
        private final boolean guarded;

        Libraries(URL[] urls, boolean guarded) {
            super(urls, ClassLoader.getSystemClassLoader());
            this.guarded = guarded;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) return loaded;
            boolean isShared = name.matches("java\\..*|jstc\\.[\\w$]+") || (guarded && name.matches("org\\.(junit|opentest4j|mockito)\\..*"));
            URL found = isShared ? null : findResource(name.replace('.', '/') + ".class");
            if (found == null) return super.loadClass(name, resolve);
            if (!guarded) return findClass(name);
            try (InputStream stream = found.openStream()) {
                byte[] code = guarded(stream.readAllBytes());
                return defineClass(name, code, 0, code.length);
            } catch (IOException error) {
                throw new ClassNotFoundException(name, error);
            }
        }
    }
}
