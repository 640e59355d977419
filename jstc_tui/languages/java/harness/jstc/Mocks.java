package jstc;

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.mockito.Mockito;

/** Lambdas and mocks. Interfaces get a proxy that answers as Mockito would, which is far quicker to make. */
final class Mocks {
    /** What a function does: it returns or throws `value`, echoes an argument, advances once, or else gives a default. */
    private record Reply(String action, Expr value, int parameter) {}

    static final class Mock {
        final Type type;
        final List<Integer> place;
        final Map<Method, List<Object[]>> calls = new LinkedHashMap<>();
        final Set<Method> unstubbed = new LinkedHashSet<>();
        final Map<Method, List<Integer>> stubs = new HashMap<>(); // where each one's function is

        Mock(Type type, List<Integer> place) {
            this.type = type;
            this.place = place;
        }

        Method method(String name) {
            return Types.methods(Types.raw(type)).stream()
                    .filter(method -> method.getName().equals(name) && !Types.isStatic(method)).findFirst()
                    .orElseThrow(() -> new Misfit(Types.name(Types.raw(type)) + " has no method " + name));
        }
    }

    final Map<String, Mock> all = new LinkedHashMap<>();
    private final Plan plan;

    Mocks(Plan plan) {
        this.plan = plan;
    }

    Mock named(String variable) {
        return all.get(variable);
    }

    /** The function behind a spy or its name. A mock records its calls anyway. */
    Node function(Node value) {
        if (value.is("Ref") && plan.step(value.text("name")).node.is("Let")) return function(plan.step(value.text("name")).node.node("value"));
        return value.text("kind").equals("spy") ? value.nodes("args").get(0) : value;
    }

    /** Where that function is in the case. */
    List<Integer> placeOfFunction(Node value, List<Integer> place) {
        Plan.Step step = value.is("Ref") ? plan.step(value.text("name")) : null;
        if (step != null && step.node.is("Let")) return placeOfFunction(step.node.node("value"), List.of(step.position, 0));
        return value.text("kind").equals("spy") ? Plan.inside(place, 0) : place;
    }

    private Reply reply(Node function, Method method, Type owner, List<Integer> place) {
        Type returns = Types.seen(method.getGenericReturnType(), owner);
        String action = function.text("action");
        List<Node> given = function.is("Func") ? function.nodes("values") : List.of();
        if (action.equals("throws") && !given.isEmpty()) {
            return new Reply(action, plan.values.fit(given.get(0), RuntimeException.class, place), 0);
        }
        if (action.equals("echoes")) {
            int at = Integer.parseInt(function.text("parameter"));
            Type[] types = method.getGenericParameterTypes();
            if (at < types.length && Types.isAssignable(returns, Types.seen(types[at], owner))) return new Reply(action, null, at);
        } else if (action.equals("returns")) {
            if (given.isEmpty() || returns == void.class) return new Reply("", null, 0);
            Expr value = plan.values.fit(given.get(0), returns, Plan.inside(place, 0));
            boolean isCursor = method.getName().matches("next|hasNext|hasMore\\w*") && value.source().equals("true");
            return new Reply(isCursor ? "advances" : action, value, 0);
        }
        throw new Misfit(method.getName() + " cannot be stubbed in this way");
    }

    Expr lambda(Node function, Type wanted, List<Integer> place) {
        Class<?> type = Types.raw(wanted);
        Method method = Types.functional(type);
        if (method == null || type == Iterable.class || type == Comparable.class) return null;
        Reply reply = reply(function, method, wanted, place);
        Class<?> returns = method.getReturnType();
        List<String> names = IntStream.range(0, method.getParameterCount()).mapToObj(at -> "" + (char) ('p' + at)).toList();
        Expr result = reply.value() != null || returns == void.class ? reply.value()
                : plan.values.fit(Node.lit(returns == boolean.class ? false : returns.isPrimitive() ? 0 : null), returns, place);
        String body = switch (reply.action()) {
            case "throws" -> "{ throw " + result.source() + "; }";
            case "echoes" -> names.get(reply.parameter());
            default -> result == null ? "{ }" : result.source();
        };
        String head = names.size() == 1 ? names.get(0) : "(" + String.join(", ", names) + ")";
        return new Expr(null, head + " -> " + body, () -> proxy(type, (self, called, args) -> {
            if (called.isDefault()) return InvocationHandler.invokeDefault(self, called, args);
            return answer(reply, result == null ? null : result.run(), args);
        }));
    }

    private static Object answer(Reply reply, Object value, Object[] args) throws Throwable {
        if (!reply.action().equals("throws")) return reply.action().equals("echoes") ? args[reply.parameter()] : value;
        Probes.own((Throwable) value);
        throw (Throwable) value;
    }

    private static Object proxy(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> {
            if (method.getDeclaringClass() != Object.class) return handler.invoke(self, method, args == null ? new Object[0] : args);
            return method.getName().equals("equals") ? (Object) (self == args[0])
                    : method.getName().equals("hashCode") ? (Object) System.identityHashCode(self) : "mock@000000";
        });
    }

    /** What can be built is built. The platform's own basics are never mocked. */
    private static boolean isMockable(Class<?> type) {
        boolean isClosed = Modifier.isFinal(type.getModifiers()) || type.isSealed() || type.isEnum();
        return !isClosed && !type.getPackageName().matches("java\\.(lang|util|io|nio|math|time).*") && Members.constructors(type).isEmpty();
    }

    Expr mock(Node record, Type wanted, List<Integer> place) {
        Class<?> type = Types.raw(wanted);
        if (!plan.project.manifest.mocks() || !isMockable(type)) return null;
        Mock mock = new Mock(wanted, place);
        Map<Method, Reply> replies = new LinkedHashMap<>();
        record.fields().forEach((name, field) -> {
            Method method = mock.method(name);
            List<Integer> inside = placeOfFunction(field, Plan.inside(place, replies.size()));
            mock.stubs.put(method, inside);
            replies.put(method, reply(function(field), method, wanted, inside));
        });
        String variable = plan.fresh(Plan.decapitalised(type.getSimpleName()));
        plan.setUp(plan.naming(wanted) + " " + variable + " = mock(" + Types.source(type) + ".class);");
        replies.forEach((method, reply) -> stub(variable, method, reply, mock));
        if (!plan.trying) all.put(variable, mock);
        return new Expr(wanted, variable, () -> make(mock, replies), 2);
    }

    private void stub(String variable, Method method, Reply reply, Mock mock) {
        String call = anyCall(method, mock);
        String when = "when(" + variable + call + ")";
        switch (reply.action()) {
            case "returns" -> plan.setUp(when + ".thenReturn(" + reply.value().source() + ");");
            case "advances" -> plan.setUp(when + ".thenReturn(true, false);");
            case "echoes" -> plan.setUp(when + ".thenAnswer(invocation -> invocation.getArgument(" + reply.parameter() + "));");
            case "throws" -> plan.setUp("doThrow(" + reply.value().source() + ").when(" + variable + ")" + call + ";");
            default -> { }
        }
    }

    /** `.save(any())` */
    String anyCall(Method method, Mock mock) {
        boolean isOverloaded = Types.methods(Types.raw(mock.type)).stream().filter(one -> one.getName().equals(method.getName())).count() > 1;
        plan.using(method);
        return Stream.of(method.getParameterTypes()).map(type -> {
            String name = type.getName();
            if (type.isPrimitive()) return "any" + Character.toUpperCase(name.charAt(0)) + name.substring(1) + "()";
            return isOverloaded ? "nullable(" + plan.naming(type) + ".class)" : "any()";
        }).collect(Collectors.joining(", ", "." + method.getName() + "(", ")"));
    }

    private static Object make(Mock mock, Map<Method, Reply> replies) throws Throwable {
        Map<Method, Object> values = new HashMap<>();
        for (Method method : replies.keySet()) {
            if (replies.get(method).value() != null) values.put(method, replies.get(method).value().run());
        }
        InvocationHandler handler = (self, method, args) -> {
            mock.calls.computeIfAbsent(method, key -> new ArrayList<>()).add(args);
            Reply reply = replies.get(method);
            if (reply != null && reply.action().equals("advances")) return mock.calls.get(method).size() == 1;
            if (reply != null && !reply.action().isEmpty()) return answer(reply, values.get(method), args);
            if (method.getReturnType() != void.class) mock.unstubbed.add(method);
            return empty(Types.raw(Types.seen(method.getGenericReturnType(), mock.type)));
        };
        Class<?> type = Types.raw(mock.type);
        if (type.isInterface()) return proxy(type, handler);
        return Mockito.mock(type, call -> handler.invoke(null, call.getMethod(), call.getRawArguments()));
    }

    /** Tells search of the methods that were called and had no answer. A library's types have no clues of their own. */
    List<Map<String, Object>> hints(String kind) {
        List<Map<String, Object>> hints = new ArrayList<>();
        for (Mock mock : all.values()) {
            for (Method method : mock.unstubbed) {
                Type returns = Types.seen(method.getGenericReturnType(), mock.type);
                boolean isStubbed = mock.stubs.containsKey(method);
                String word = !Project.owns(Types.raw(returns)) && isMockable(Types.raw(returns)) ? "object" : Types.word(returns);
                hints.add(Map.of("kind", kind, "constants", List.of(), "place", mock.stubs.getOrDefault(method, mock.place),
                        "key", isStubbed ? "" : method.getName(), "type", isStubbed ? word : "function"));
            }
        }
        return hints;
    }

    private static Object empty(Class<?> type) {
        Class<?> primitive = java.lang.invoke.MethodType.methodType(type).unwrap().returnType();
        if (primitive.isPrimitive()) return primitive == void.class ? null : Array.get(Array.newInstance(primitive, 1), 0);
        if (type == Object.class || !Types.isPlatform(type)) return null;
        if (type == Optional.class) return Optional.empty();
        if (type == Stream.class) return Stream.empty();
        return Stream.of(new ArrayList<>(), new HashSet<>(), new HashMap<>()).filter(type::isInstance).findFirst().orElse(null);
    }
}
