package jstc;

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One double: its replies, and the calls that it got. It answers as the Mockito mock of a saved test will. */
final class Mock implements InvocationHandler {
    final Type type;
    final List<Integer> place; // of the record of its members
    final Map<Method, List<Reply>> replies = new LinkedHashMap<>();
    final Map<Method, List<Object[]>> calls = new LinkedHashMap<>();
    final Set<Method> exact = new HashSet<>(); // whose stubs spell out their arguments
    String variable;
    private final Map<Reply, Object> values = new IdentityHashMap<>();
    private final Map<String, Map<String, Method>> overloads = new HashMap<>();

    Mock(Type type, List<Integer> place) {
        this.type = type;
        this.place = place;
    }

    /** By signature. `findById(Long)` and the `findById(ID)` that it overrides are one. */
    private Map<String, Method> overloads(String name) {
        return overloads.computeIfAbsent(name, unknown -> {
            Map<String, Method> found = new LinkedHashMap<>();
            for (Method method : Types.methods(Types.raw(type))) {
                if (!method.getName().equals(name) || Types.isStatic(method)) continue;
                found.merge(signature(method), method, (one, other) -> one.getDeclaringClass().isAssignableFrom(other.getDeclaringClass()) ? other : one);
            }
            return found;
        });
    }

    private String signature(Method method) {
        return parameters(method).stream().map(one -> Types.raw(one).getSimpleName()).collect(Collectors.joining(",", method.getName() + "(", ")"));
    }

    List<Type> parameters(Method method) {
        return Stream.of(method.getGenericParameterTypes()).map(one -> Types.seen(one, type)).toList();
    }

    Type result(Method method) {
        return Types.seen(method.getGenericReturnType(), type);
    }

    /** Whether a bare `any()` would leave the compiler a choice. */
    boolean hasRival(Method method) {
        return overloads(method.getName()).values().stream().filter(one -> one.getParameterCount() == method.getParameterCount()).count() > 1;
    }

    /** How a case names a method: "reject(String,String)" if it is an overload. */
    String key(Method method) {
        return overloads(method.getName()).size() > 1 ? signature(method) : method.getName();
    }

    Method method(String key) {
        Map<String, Method> found = overloads(key.replaceFirst("\\(.*", ""));
        Method method = key.contains("(") ? found.get(key) : found.values().stream().findFirst().orElse(null);
        if (method == null) throw new Misfit(Types.name(Types.raw(type)) + " has no method " + key);
        return method;
    }

    boolean isAnswered(Method method) {
        return replies.getOrDefault(method, List.of()).stream().anyMatch(reply -> !reply.isEmpty() && !reply.isEmptyList());
    }

    List<Object[]> callsOf(Method method) {
        return calls.getOrDefault(method, List.of());
    }

    /** An interface gets a proxy, which is far quicker to make than Mockito's class. */
    Object make() throws Throwable {
        for (List<Reply> turns : replies.values()) {
            for (Reply reply : turns) values.put(reply, reply.value() == null ? null : reply.value().run());
        }
        Class<?> raw = Types.raw(type);
        Object made = raw.isInterface() ? Mocks.proxy(raw, this)
                : org.mockito.Mockito.mock(raw, call -> call.getMethod().getName().equals("toString") ? Mocks.TEXT : invoke(null, call.getMethod(), call.getRawArguments()));
        Guard.DOUBLES.add(made);
        return made;
    }

    @Override
    public Object invoke(Object self, Method called, Object[] args) throws Throwable {
        Method method = overloads(called.getName()).getOrDefault(signature(called), called);
        List<Object[]> record = calls.computeIfAbsent(method, key -> new ArrayList<>());
        record.add(args);
        // The matchers that tell overloads apart take no null.
        List<Reply> turns = Arrays.asList(args).contains(null) && hasRival(method) ? null : replies.get(method);
        Reply reply = turns == null ? null : turns.get(Math.min(record.size(), turns.size()) - 1);
        return reply == null || reply.isEmpty() ? empty(Types.raw(result(method))) : reply.answer(values.get(reply), args);
    }

    static Object empty(Class<?> type) {
        Class<?> primitive = java.lang.invoke.MethodType.methodType(type).unwrap().returnType();
        if (primitive.isPrimitive()) return primitive == void.class ? null : Array.get(Array.newInstance(primitive, 1), 0);
        if (type == Object.class || !Types.isPlatform(type)) return null;
        if (type == Optional.class) return Optional.empty();
        if (type == Stream.class) return Stream.empty();
        return Stream.of(new ArrayList<>(), new HashSet<>(), new HashMap<>()).filter(type::isInstance).findFirst().orElse(null);
    }

    /** Tells search what the code wanted of it. After an accident, a null that it gave is the likeliest cause. */
    List<Map<String, Object>> hints(boolean hasFailed) {
        List<Map<String, Object>> hints = new ArrayList<>();
        calls.forEach((method, record) -> {
            Type result = result(method);
            List<Reply> turns = replies.get(method);
            Reply last = turns == null ? null : turns.get(Math.min(record.size(), turns.size()) - 1);
            String kind = hasFailed && empty(Types.raw(result)) == null ? "needed" : "missing";
            if (last == null) {
                if (result != void.class) hints.add(hint(kind, place, key(method), "function"));
            } else if (last.isEmpty()) {
                if (result != void.class) hints.add(hint(kind, last.place(), "", word(result)));
            } else if (last.isEmptyList()) {
                hints.add(hint("missing", Plan.inside(last.place(), 0), "[]", word(Types.argument(result, 0))));
            }
            if (last != null && record.size() > turns.size()) hints.add(hint("repeated", last.place(), "", ""));
        });
        return hints;
    }

    private static Map<String, Object> hint(String kind, List<Integer> place, String key, String type) {
        return Map.of("kind", kind, "place", place, "key", key, "type", type);
    }

    /** A library's types have no clues of their own. */
    private static String word(Type type) {
        Class<?> raw = Types.raw(type);
        if (raw == Optional.class) return word(Types.argument(type, 0));
        if (raw == Object.class) return "string";
        String word = Types.word(type);
        return !word.equals("array") && !Project.owns(raw) && Mocks.cannotBeBuilt(raw) ? "object" : word;
    }
}
