package jstc;

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Calls into a library of the project's, which the harness is not compiled against. The arguments' classes pick the overload. */
final class Library {
    private Library() {}

    static Expr text(String text) {
        return new Expr(String.class, Expr.quoted(text, '"'), () -> text);
    }

    /** A static method, written as `package.Class#name` between backticks, which the suite turns into a static import. */
    static Expr imported(Class<?> type, String name, Expr... arguments) {
        return new Expr(Object.class, "`" + type.getName() + "#" + name + "`" + listed(arguments), () -> send(type, name, Expr.run(List.of(arguments))));
    }

    static Expr constant(Class<?> type, String name) {
        return new Expr(type, Types.source(type) + "." + name, () -> type.getField(name).get(null));
    }

    static Expr built(Class<?> type, Expr... arguments) {
        String source = "new " + Types.source(type) + (type.getTypeParameters().length > 0 ? "<>" : "") + listed(arguments);
        return new Expr(type, source, () -> invoke(Stream.of(type.getConstructors()), null, Expr.run(List.of(arguments))));
    }

    static Expr then(Expr receiver, String name, Expr... arguments) {
        return then(receiver, "", name, arguments);
    }

    /** `gap` stands before the dot. */
    static Expr then(Expr receiver, String gap, String name, Expr... arguments) {
        return new Expr(Object.class, receiver.source() + gap + "." + name + listed(arguments), () -> send(receiver.run(), name, Expr.run(List.of(arguments))));
    }

    private static String listed(Expr... arguments) {
        return Stream.of(arguments).map(Expr::source).collect(Collectors.joining(", ", "(", ")"));
    }

    /** To an object, or to a class for a static method. */
    static Object send(Object receiver, String name, Object... arguments) throws Throwable {
        Class<?> type = receiver instanceof Class<?> given ? given : receiver.getClass();
        return invoke(Types.methods(type).stream().filter(method -> method.getName().equals(name)), receiver, arguments);
    }

    private static Object invoke(Stream<? extends Executable> overloads, Object receiver, Object[] arguments) throws Throwable {
        Executable target = overloads.filter(one -> accepts(one, arguments)).min(Comparator.comparing(Executable::isVarArgs))
                .orElseThrow(() -> new Misfit("this release of a library lacks a method that the test needs"));
        Object[] given = Arrays.copyOf(arguments, target.getParameterCount());
        if (target.isVarArgs()) {
            int last = given.length - 1;
            given[last] = Array.newInstance(target.getParameterTypes()[last].getComponentType(), arguments.length - last);
            for (int at = last; at < arguments.length; at++) Array.set(given[last], at - last, arguments[at]);
        }
        return Members.invoke(target, receiver, given);
    }

    private static boolean accepts(Executable target, Object[] arguments) {
        Class<?>[] types = target.getParameterTypes();
        int fixed = types.length - (target.isVarArgs() ? 1 : 0);
        if (target.isVarArgs() ? arguments.length < fixed : arguments.length != fixed) return false;
        return IntStream.range(0, arguments.length)
                .allMatch(at -> Types.boxed(at < fixed ? types[at] : types[fixed].getComponentType()).isInstance(arguments[at]));
    }
}
