package jstc;

import java.io.File;
import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Static types, as far as tests need them. */
final class Types {
    /** A generic class with its arguments. One that is not known is a wildcard. */
    record Generic(Class<?> raw, List<Type> arguments) implements Type {}

    record Wildcard(Type bound) implements Type {}

    private static final ClassValue<List<Method>> METHODS = new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
            Map<String, Method> found = new TreeMap<>();
            for (Class<?> owner : lineage(type)) {
                for (Method method : owner.getDeclaredMethods()) {
                    boolean inherited = owner == type || !owner.isInterface() || !isStatic(method);
                    if (method.isSynthetic() || !inherited || !isUsable(method)) continue;
                    found.putIfAbsent(method.getName() + Arrays.toString(method.getParameterTypes()), method);
                }
            }
            return List.copyOf(found.values());
        }
    };

    static Set<String> ambiguous = Set.of(); // the project's classes that search knows by their full names

    private Types() {}

    /** The methods that a test could call, overriding ones first, in a fixed order. */
    static List<Method> methods(Class<?> type) {
        return METHODS.get(type);
    }

    /** The class, its superclasses, then its interfaces. */
    static Set<Class<?>> lineage(Class<?> type) {
        List<Class<?>> all = new ArrayList<>();
        for (Class<?> at = type; at != null; at = at.getSuperclass()) all.add(at);
        for (int at = 0; at < all.size(); at++) all.addAll(List.of(all.get(at).getInterfaces()));
        all.add(Object.class);
        return new LinkedHashSet<>(all);
    }

    static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    static boolean isPlatform(Class<?> type) {
        return type.getModule().isNamed();
    }

    static boolean isUsable(Member member) {
        int modifiers = member.getModifiers();
        return Modifier.isPublic(modifiers) || (!Modifier.isPrivate(modifiers) && !isPlatform(member.getDeclaringClass()));
    }

    static boolean isNameable(Class<?> type) {
        if (type.isArray()) return isNameable(type.getComponentType());
        if (type.getCanonicalName() == null || Modifier.isPrivate(type.getModifiers())) return false;
        boolean exported = Modifier.isPublic(type.getModifiers()) && type.getModule().isExported(type.getPackageName());
        return (exported || !isPlatform(type)) && (!type.isMemberClass() || isNameable(type.getEnclosingClass()));
    }

    static Class<?> nameable(Class<?> type) {
        return lineage(type).stream().filter(Types::isNameable).findFirst().orElseThrow();
    }

    static Class<?> raw(Type type) {
        if (type instanceof Wildcard wildcard) return raw(wildcard.bound());
        return type instanceof Generic generic ? generic.raw() : type == null ? Object.class : (Class<?>) type;
    }

    static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    static Type argument(Type type, int position) {
        if (!(type instanceof Generic generic) || position >= generic.arguments().size()) return Object.class;
        Type argument = generic.arguments().get(position);
        return argument instanceof Wildcard wildcard ? wildcard.bound() : argument;
    }

    /** A member's declared type, as seen through a receiver. */
    static Type seen(Type declared, Type receiver) {
        Map<Type, Type> known = new HashMap<>();
        if (receiver != null) bind(receiver, known);
        Type type = resolve(declared, known);
        return type instanceof Wildcard wildcard ? wildcard.bound() : type;
    }

    private static void bind(Type type, Map<Type, Type> known) {
        Class<?> raw = raw(type);
        if (type instanceof Generic generic) {
            Type[] variables = raw.getTypeParameters();
            for (int at = 0; at < variables.length; at++) known.put(variables[at], generic.arguments().get(at));
        }
        Stream.concat(Stream.ofNullable(raw.getGenericSuperclass()), Stream.of(raw.getGenericInterfaces()))
                .forEach(parent -> bind(resolve(parent, known), known));
    }

    private static Type resolve(Type type, Map<Type, Type> known) {
        if (type instanceof ParameterizedType generic) {
            List<Type> arguments = Stream.of(generic.getActualTypeArguments()).map(one -> resolve(one, known)).toList();
            return arguments.isEmpty() ? generic.getRawType() : new Generic((Class<?>) generic.getRawType(), arguments);
        }
        if (type instanceof GenericArrayType array) return raw(resolve(array.getGenericComponentType(), known)).arrayType();
        if (type instanceof WildcardType wildcard) {
            Type bound = resolve(wildcard.getUpperBounds()[0], known);
            return bound instanceof Wildcard ? bound : new Wildcard(bound);
        }
        if (!(type instanceof TypeVariable<?> variable)) return type;
        Type bound = variable.getBounds()[0];
        if (known.containsKey(variable)) return known.get(variable);
        return new Wildcard(bound instanceof ParameterizedType generic ? generic.getRawType() : raw(resolve(bound, known)));
    }

    static boolean isAssignable(Type target, Type value) {
        Class<?> to = raw(target);
        Class<?> from = raw(value);
        if (from == void.class) return false;
        if (to == long.class || to == double.class) return to == from || from == int.class || from == boxed(to);
        if (!boxed(to).isAssignableFrom(boxed(from))) return false;
        if (!(target instanceof Generic generic) || (value instanceof Class && from.getTypeParameters().length > 0)) return true;
        Map<Type, Type> known = new HashMap<>();
        bind(value, known);
        for (int at = 0; at < generic.arguments().size(); at++) {
            Type wanted = generic.arguments().get(at);
            Type given = known.get(to.getTypeParameters()[at]);
            if (!(wanted instanceof Wildcard ? raw(wanted).isAssignableFrom(raw(given)) : wanted.equals(given))) return false;
        }
        return true;
    }

    /** The one method of a functional interface, else null. */
    static Method functional(Class<?> type) {
        if (!type.isInterface()) return null;
        List<Method> open = methods(type).stream()
                .filter(method -> Modifier.isAbstract(method.getModifiers()) && !method.getName().equals("equals"))
                .toList();
        return open.size() == 1 ? open.get(0) : null;
    }

    /** As source. Classes are written as `package|Name` between backticks, which the suite turns into imports. */
    static String source(Type type) {
        if (type instanceof Wildcard any) return any.bound() == Object.class ? "?" : "? extends " + source(any.bound());
        if (type instanceof Generic generic) {
            return source(generic.raw())
                    + generic.arguments().stream().map(Types::source).collect(Collectors.joining(", ", "<", ">"));
        }
        Class<?> raw = raw(type);
        if (raw.isArray()) return source(raw.getComponentType()) + "[]";
        return raw.isPrimitive() ? raw.getName() : "`" + raw.getPackageName() + "|" + name(raw) + "`";
    }

    /** Source as it will read, once its marks have become imports. */
    static String plain(String source) {
        return source.replaceAll("`[\\w.]*[|#]([\\w$.]+)`", "$1");
    }

    /** Without its package: `Option.Builder`. */
    static String name(Class<?> type) {
        return type.isMemberClass() ? name(type.getEnclosingClass()) + "." + type.getSimpleName() : type.getSimpleName();
    }

    /** In the vocabulary that search shares with every language. */
    static String word(Type type) {
        Class<?> raw = boxed(raw(type));
        if (raw == Void.class) return "undefined";
        if (raw == String.class || raw == CharSequence.class) return "string";
        if (raw == Boolean.class) return "boolean";
        if (raw == Path.class || raw == File.class) return "path";
        if (Values.isPage(raw)) return "array";
        if (!isPlatform(raw) && !raw.isArray()) return ambiguous.contains(raw.getName()) ? raw.getCanonicalName() : name(raw);
        if (Number.class.isAssignableFrom(raw)) return "number";
        if (raw.isArray() || Iterable.class.isAssignableFrom(raw)) return "array";
        return Map.class.isAssignableFrom(raw) ? "object" : name(raw);
    }
}
