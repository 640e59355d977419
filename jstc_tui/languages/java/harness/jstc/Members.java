package jstc;

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves paths and calls: which class, field, getter or overload is meant. */
final class Members {
    /** Either a class or a value. */
    private record Holder(Class<?> type, Expr value) {}

    private record Match(Executable target, List<Expr> arguments, boolean spread, int cost) {}

    private final Plan plan;

    Members(Plan plan) {
        this.plan = plan;
    }

    Expr value(Node reference, Type wanted) {
        Holder found = follow(reference, reference.path(), wanted);
        return found.value() != null ? found.value() : classLiteral(found.type());
    }

    private Expr classLiteral(Class<?> type) {
        return new Expr(new Types.Generic(Class.class, List.of(type)), plan.naming(type) + ".class", () -> type);
    }

    private Holder follow(Node reference, List<Object> path, Type wanted) {
        Holder at;
        Mock recorder = plan.verifications.recorder(reference);
        if (recorder != null && path.size() >= 4) {
            at = new Holder(null, plan.verifications.captured(recorder, path));
            path = path.subList(4, path.size());
        } else if (reference.is("Ref")) {
            at = new Holder(null, plan.variable(reference.text("name"), path.isEmpty() ? wanted : Object.class));
        } else if (reference.flag("external")) {
            at = new Holder(plan.project.load(reference.text("module")), null);
        } else {
            if (path.isEmpty()) throw new Misfit("a file is not a value");
            at = new Holder(plan.project.load(plan.project.qualified(reference.text("module"), "" + path.get(0))), null);
            path = path.subList(1, path.size());
        }
        for (Object step : path) {
            at = at.value() == null ? inClass(at.type(), step.toString()) : new Holder(null, inValue(at.value(), step));
        }
        return at;
    }

    private Holder inClass(Class<?> type, String name) {
        if (name.equals("class")) return new Holder(null, classLiteral(type));
        for (Class<?> nested : type.getDeclaredClasses()) {
            if (nested.getSimpleName().equals(name)) return new Holder(nested, null);
        }
        Field field = field(type, name);
        if (field == null || !Types.isStatic(field)) throw new Misfit(Types.name(type) + " has no constant " + name);
        String source = plan.naming(type) + "." + name;
        return new Holder(null, new Expr(Types.seen(field.getGenericType(), null), source, () -> {
            Object value = field.get(null);
            Probes.staticsTouched |= !plan.project.instrumenter.isUnchanging(field.getType());
            return value;
        }));
    }

    private Field field(Class<?> type, String name) {
        for (Class<?> owner : Types.lineage(type)) {
            for (Field field : owner.getDeclaredFields()) {
                if (!field.getName().equals(name) || !Types.isUsable(field)) continue;
                plan.using(field);
                field.trySetAccessible();
                return field;
            }
        }
        return null;
    }

    /** A step is an index, a map's key in brackets, a method that takes nothing, or a field. */
    Expr inValue(Expr value, Object step) {
        Class<?> type = Types.raw(value.type());
        if (step instanceof Long number) {
            int at = number.intValue();
            if (type.isArray()) {
                return new Expr(type.getComponentType(), value.source() + "[" + at + "]", () -> Array.get(value.run(), at));
            }
            if (!List.class.isAssignableFrom(type)) throw new Misfit(Types.name(type) + " has no items");
            return new Expr(Types.argument(value.type(), 0), value.source() + ".get(" + at + ")",
                    () -> ((List<?>) value.run()).get(at));
        }
        String name = step.toString();
        if (type.isArray() && name.equals("length")) {
            return new Expr(int.class, value.source() + ".length", () -> Array.getLength(value.run()));
        }
        if (name.startsWith("[") && Map.class.isAssignableFrom(type)) {
            String written = name.substring(1, name.length() - 1);
            Object key = written.startsWith("\"") ? written.substring(1, written.length() - 1) : (Object) Integer.valueOf(written);
            return new Expr(Types.argument(value.type(), 1), value.source() + ".get(" + written + ")", () -> ((Map<?, ?>) value.run()).get(key));
        }
        for (Method method : type.isPrimitive() ? List.<Method>of() : Types.methods(type)) {
            if (method.getName().equals(name) && method.getParameterCount() == 0) {
                return invocation(new Match(method, List.of(), false, 0), new Holder(null, value), List.of());
            }
        }
        Field field = field(type, name);
        if (field == null) throw new Misfit(Types.name(type) + " has no member " + name);
        return new Expr(Types.seen(field.getGenericType(), value.type()), value.source() + "." + name,
                () -> field.get(value.run()));
    }

    Expr call(Plan.Step step) {
        Node callee = step.node.node("callee");
        if (callee.is("Ref") && Requests.isDriver(plan.step(callee.text("name")))) return plan.requests.call(step);
        List<Object> path = callee.path();
        boolean constructs = step.node.flag("new");
        if (!constructs && path.isEmpty()) throw new Misfit("only a method can be called");
        Holder holder = follow(callee, constructs ? path : path.subList(0, path.size() - 1), Object.class);
        Type receiver = holder.value() == null ? null : holder.value().type();
        Class<?> type = receiver == null ? holder.type() : Types.raw(receiver);
        String name = constructs ? "" : path.get(path.size() - 1).toString();
        List<? extends Executable> overloads = constructs ? constructors(holder.type())
                : Types.methods(type).stream().filter(method -> method.getName().equals(name)).toList();
        List<? extends Executable> callable = overloads.stream()
                .filter(one -> constructs || receiver != null || Types.isStatic(one)).toList();
        if (callable.isEmpty() || type.isPrimitive()) {
            throw new Misfit(Types.name(type) + " has no " + (constructs ? "usable constructor" : "usable method " + name));
        }
        List<? extends Executable> meant = callable.stream()
                .filter(one -> signature(one).equals(step.node.text("overload"))).toList();
        Match match = best(meant.isEmpty() ? callable : meant, step, receiver);
        step.target = match.target();
        step.receiver = holder.value();
        return Setters.applied(plan, step, invocation(match, holder, overloads));
    }

    static List<Constructor<?>> constructors(Class<?> type) {
        boolean isInner = type != null && type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
        if (type == null || isInner || Modifier.isAbstract(type.getModifiers())) return List.of();
        return Stream.of(type.getDeclaredConstructors()).filter(one -> Types.isUsable(one) && !one.isSynthetic())
                .sorted(Comparator.comparing(Members::signature)).toList();
    }

    private static String signature(Executable target) {
        return Stream.of(target.getParameterTypes()).map(Class::getSimpleName).collect(Collectors.joining(", "));
    }

    private Match best(List<? extends Executable> overloads, Plan.Step step, Type receiver) {
        List<Node> given = step.node.nodes("args");
        List<Node> args = given.subList(0, given.size() - step.node.scalars("keywords").size());
        Match best = null;
        Misfit problem = null;
        plan.trying = true;
        for (Executable target : overloads) {
            for (boolean spread : target.isVarArgs() ? List.of(false, true) : List.of(false)) {
                int count = target.getParameterCount();
                if (spread ? args.size() < count - 1 : args.size() != count) continue;
                try {
                    Match match = match(target, spread, args, step, receiver);
                    if (best == null || match.cost() < best.cost()) best = match;
                } catch (Misfit misfit) {
                    problem = misfit;
                }
            }
        }
        plan.trying = false;
        if (best != null) return match(best.target(), best.spread(), args, step, receiver);
        throw problem != null ? problem : new Misfit(overloads.get(0).getName() + " takes (" + signature(overloads.get(0))
                + "), not " + args.size() + " arguments");
    }

    private Match match(Executable target, boolean spread, List<Node> args, Plan.Step step, Type receiver) {
        Parameter[] parameters = target.getParameters();
        List<Expr> arguments = new ArrayList<>();
        int cost = spread ? 5 : 0;
        for (int at = 0; at < args.size(); at++) {
            Type type = Types.seen(parameters[Math.min(at, parameters.length - 1)].getParameterizedType(), receiver);
            if (spread && at >= parameters.length - 1) type = Types.raw(type).getComponentType();
            arguments.add(plan.values.fit(args.get(at), type, List.of(step.position, at + 1)));
            cost += arguments.get(at).cost();
        }
        return new Match(target, arguments, spread, cost);
    }

    private Expr invocation(Match match, Holder holder, List<? extends Executable> overloads) {
        Executable target = match.target();
        plan.using(target);
        Class<?>[] types = target.getParameterTypes();
        List<Expr> arguments = new ArrayList<>(match.arguments());
        List<Expr> shown = arguments;
        if (match.spread()) {
            List<Expr> rest = arguments.subList(types.length - 1, arguments.size());
            boolean isPlain = overloads.size() == 1 && rest.stream().allMatch(one -> one.type() != null && !Types.raw(one.type()).isArray());
            Expr array = plan.values.array(types[types.length - 1], List.copyOf(rest));
            rest.clear();
            arguments.add(array);
            if (isPlain) shown = match.arguments();
        }
        StringJoiner listed = new StringJoiner(", ", "(", ")");
        for (int at = 0; at < shown.size(); at++) {
            boolean casts = shown == arguments && isAmbiguous(shown.get(at), at, target, overloads);
            String source = shown.get(at).source();
            listed.add(casts ? "(" + plan.naming(types[at]) + ") " + (source.startsWith("-") ? "(" + source + ")" : source) : source);
        }
        Expr receiver = holder.value();
        Expr.Action action = () -> {
            Object self = receiver == null ? null : receiver.run();
            if (receiver != null && self == null) throw new Misfit("it calls " + target.getName() + " on null");
            return invoke(target, self, Expr.run(arguments));
        };
        if (!(target instanceof Method method)) return new Expr(holder.type(), "new " + plan.naming(holder.type()) + listed, action);
        Type owner = receiver == null ? null : receiver.type();
        boolean isErased = owner instanceof Class<?> raw && raw.getTypeParameters().length > 0;
        Type result = isErased ? method.getReturnType() : Types.seen(method.getGenericReturnType(), owner);
        if (!Types.isNameable(Types.raw(result))) result = Types.nameable(Types.raw(result));
        String start = receiver == null ? plan.naming(holder.type()) : receiver.source();
        return new Expr(result, start + "." + method.getName() + listed, action);
    }

    /** Throws what the target throws. */
    static Object invoke(Executable target, Object self, Object... arguments) throws Throwable {
        try {
            target.trySetAccessible();
            return target instanceof Method method ? method.invoke(self, arguments) : ((Constructor<?>) target).newInstance(arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        } catch (IllegalArgumentException | IllegalAccessException wrong) {
            throw new Misfit(String.valueOf(wrong.getMessage()));
        }
    }

    /** Whether javac might take this argument for another overload. */
    private static boolean isAmbiguous(Expr argument, int at, Executable target, List<? extends Executable> overloads) {
        Class<?> wanted = target.getParameterTypes()[at];
        if (argument.type() != null && Types.raw(argument.type()) == wanted) return false;
        if (argument.type() == null && target.isVarArgs() && wanted.isArray()) return true;
        return overloads.stream().anyMatch(other -> {
            if (other.getParameterCount() != target.getParameterCount()) return false;
            Class<?> rival = other.getParameterTypes()[at];
            if (rival == wanted) return false;
            if (argument.type() == null) return !rival.isPrimitive();
            return Types.isAssignable(rival, argument.type()) || (rival.isPrimitive() && Types.raw(argument.type()).isPrimitive());
        });
    }
}
