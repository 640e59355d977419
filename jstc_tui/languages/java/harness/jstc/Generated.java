package jstc;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints the ways to make objects that annotation processors have added. Takes the manifest, and runs nothing of the project. */
public final class Generated {
    /**
     * `owner` is the written class that it makes, and `type` the class to call, which may be a generated subclass.
     * `member` is empty for a constructor. With a `style`, the `parameters` are setters: see Setters.
     */
    record Maker(String owner, String type, String member, String style, String parameters) {}

    private final Worker.Manifest manifest;
    private final List<Maker> makers = new ArrayList<>();
    private final List<String> displaced = new ArrayList<>(); // classes that have no constructor without parameters

    private Generated(Worker.Manifest manifest) {
        this.manifest = manifest;
    }

    public static void main(String[] args) throws IOException {
        Generated generated = new Generated(Worker.JSON.fromJson(Files.readString(Path.of(args[0])), Worker.Manifest.class));
        Project project = new Project(generated.manifest, generated.manifest.classpath(), false);
        Path folder = Path.of(generated.manifest.classpath().split(File.pathSeparator)[0]);
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.filter(one -> one.toString().endsWith(".class")).sorted().toList()) {
                try {
                    generated.examine(project.load(folder.relativize(path).toString().replaceFirst("\\.class$", "").replace('/', '.')));
                } catch (LinkageError | TypeNotPresentException unloadable) {
                    // It needs a class that only production has.
                }
            }
        }
        System.out.println(Worker.JSON.toJson(Map.of("makers", generated.makers, "displaced", generated.displaced)));
    }

    private void examine(Class<?> type) {
        Class<?> owner = Types.lineage(type).stream().filter(one -> manifest.written().containsKey(one.getName())).findFirst().orElse(null);
        if (owner == null || !Types.isNameable(type) || type.isEnum() || !type.getPackageName().equals(owner.getPackageName())) return;
        if (Members.constructors(type).stream().allMatch(one -> one.getParameterCount() > 0) && !type.isRecord()) displaced.add(type.getName());
        boolean hasFactory = false;
        for (Method method : Types.methods(type)) {
            if (!Types.isStatic(method) || method.getDeclaringClass() != type || !isGenerated(method)) continue;
            Class<?> result = method.getReturnType();
            boolean builds = method.getParameterCount() == 0 && Types.methods(result).stream()
                    .anyMatch(one -> Setters.builds(one) && owner.isAssignableFrom(one.getReturnType()));
            if (builds) {
                String setters = setters(result, one -> one.getReturnType().isAssignableFrom(result) && one.getReturnType() != Object.class);
                makers.add(new Maker(owner.getName(), Types.name(type), method.getName(), Setters.BUILDER, setters));
            } else if (owner.isAssignableFrom(result) && !List.of(method.getParameterTypes()).contains(owner)) {
                makers.add(new Maker(owner.getName(), Types.name(type), method.getName(), "", parameters(method)));
            }
            hasFactory |= builds || owner.isAssignableFrom(result);
        }
        for (Constructor<?> constructor : Members.constructors(type)) {
            if (hasFactory && !Modifier.isPublic(constructor.getModifiers())) continue;
            String setters = constructor.getParameterCount() > 0 ? "" : setters(type, one -> one.getName().matches("set[A-Z].*"));
            if (!setters.isEmpty()) makers.add(new Maker(owner.getName(), Types.name(type), "", Setters.BEAN, setters));
            else if (isGenerated(constructor)) makers.add(new Maker(owner.getName(), Types.name(type), "", "", parameters(constructor)));
        }
    }

    private boolean isGenerated(Executable member) {
        List<String> written = manifest.written().get(member.getDeclaringClass().getName());
        String name = member instanceof Method ? member.getName() : "<init>";
        return Project.owns(member.getDeclaringClass()) && (written == null || !written.contains(name + "/" + member.getParameterCount()));
    }

    private String setters(Class<?> type, Predicate<Method> sets) {
        Map<String, String> found = new TreeMap<>();
        for (Method method : Types.methods(type)) {
            if (Types.isStatic(method) || method.getParameterCount() != 1 || !isGenerated(method) || !sets.test(method)) continue;
            found.putIfAbsent(method.getName(), source(method.getGenericParameterTypes()[0], type) + " " + Setters.property(method));
        }
        return String.join(", ", found.values());
    }

    private static String parameters(Executable maker) {
        return Stream.of(maker.getParameters()).map(one -> source(one.getParameterizedType(), null) + " " + one.getName())
                .collect(Collectors.joining(", "));
    }

    private static String source(java.lang.reflect.Type declared, Class<?> receiver) {
        return Types.source(Types.seen(declared, receiver)).replace("`|", "").replace("`", "").replace('|', '.');
    }
}
