package jstc;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.*;
import java.util.stream.IntStream;

/**
 * Checks of what mocks recorded. Their paths are (method, "calls"), which may go on into an argument of the only call,
 * or else ("calls") for all methods. Those of one method make one `verify`.
 */
final class Verifications {
    private static final class Verification {
        long times = 1;
        String call; // with its arguments, if all are known
        final Map<Integer, String> matchers = new HashMap<>(); // by the position of the argument
        final Map<Integer, String> captors = new HashMap<>();
    }

    private record Subject(Mock mock, Method method) {}

    private final Plan plan;
    private final Map<Subject, Verification> pending = new LinkedHashMap<>();

    Verifications(Plan plan) {
        this.plan = plan;
    }

    /** The mock whose record a value leads into, if it does. */
    Mock recorder(Node value) {
        return value.is("Ref") && value.path().contains("calls") ? plan.step(value.text("name")).mock : null;
    }

    private Verification of(Mock mock, Method method) {
        return pending.computeIfAbsent(new Subject(mock, method), subject -> new Verification());
    }

    /** Null for a check that is an ordinary assertion on a captor. Its source is empty if `lines` will say it. */
    Expr assertion(Node check) {
        Mock mock = recorder(check.node("subject"));
        List<Object> path = check.node("subject").path();
        Node expected = check.node("expected");
        if (mock == null) return null;
        if (path.size() == 1) return new Expr(boolean.class, "verifyNoInteractions(" + mock.variable + ");", mock.calls::isEmpty);
        Method method = mock.method(path.get(0).toString());
        if (path.size() == 2) {
            boolean isListed = expected.is("ListOf") && !expected.nodes("items").isEmpty();
            return isListed ? each(mock, method, expected.nodes("items")) : counted(mock, method, expected.is("Lit") ? (Long) expected.scalar() : 0);
        }
        if (path.size() == 3) return alike(mock, method, plan.mocks.arguments(mock, method, expected));
        if (path.size() != 4 || !check.text("op").matches("equals|same")) return null;
        int at = ((Long) path.get(3)).intValue();
        Expr wanted = plan.values.fit(expected, mock.parameters(method).get(at), List.of());
        of(mock, method).matchers.put(at, wanted.type() == null ? "isNull()" : "eq(" + wanted.source() + ")");
        return new Expr(boolean.class, "", () -> Objects.deepEquals(wanted.run(), only(mock, method)[at]));
    }

    /** The first call stands for all, whose number another check gives. */
    private Expr alike(Mock mock, Method method, List<Expr> arguments) {
        of(mock, method).call = plan.mocks.call(mock, method, arguments);
        return new Expr(boolean.class, "", () -> {
            Object[] wanted = Expr.run(arguments);
            return mock.callsOf(method).stream().allMatch(given -> Arrays.deepEquals(wanted, given));
        });
    }

    private Expr counted(Mock mock, Method method, long times) {
        of(mock, method).times = times;
        return new Expr(boolean.class, "", () -> mock.callsOf(method).size() == times);
    }

    /** Mockito counts the calls with these arguments, and minds no others. */
    private Expr each(Mock mock, Method method, List<Node> calls) {
        List<String> lines = new ArrayList<>();
        List<Expr.Action> conditions = new ArrayList<>();
        for (Node call : new LinkedHashSet<>(calls)) {
            List<Expr> arguments = plan.mocks.arguments(mock, method, call);
            int times = Collections.frequency(calls, call);
            lines.add(verify(mock, times) + plan.mocks.call(mock, method, arguments) + ";");
            conditions.add(() -> {
                Object[] wanted = Expr.run(arguments);
                return mock.callsOf(method).stream().filter(given -> Arrays.deepEquals(wanted, given)).count() == times;
            });
        }
        return new Expr(boolean.class, mock.exact.contains(method) ? "" : String.join("\n", lines), () -> {
            for (Expr.Action condition : conditions) {
                if (!(Boolean) condition.run()) return false;
            }
            return true;
        });
    }

    /** An argument of a method's only call. `path` has the four steps that lead to it. */
    Expr captured(Mock mock, List<Object> path) {
        Method method = mock.method(path.get(0).toString());
        int at = ((Long) path.get(3)).intValue();
        Type type = mock.parameters(method).get(at);
        String captor = of(mock, method).captors.computeIfAbsent(at, key -> plan.fresh(Plan.noun(type, null) + "Captor"));
        return new Expr(type, captor + ".getValue()", () -> only(mock, method)[at]);
    }

    private static Object[] only(Mock mock, Method method) {
        if (mock.callsOf(method).size() != 1) throw new Misfit(method.getName() + " was not called once");
        return mock.callsOf(method).get(0);
    }

    /** What the checks so far have left unsaid. */
    List<String> lines() {
        List<String> lines = new ArrayList<>();
        pending.forEach((subject, verification) -> {
            Mock mock = subject.mock();
            Method method = subject.method();
            verification.captors.forEach((at, captor) -> {
                Type type = mock.parameters(method).get(at);
                Class<?> raw = Types.boxed(Types.raw(type));
                String maker = "`org.mockito|ArgumentCaptor`";
                lines.add(maker + "<" + plan.naming(type instanceof Class ? raw : type) + "> " + captor + " = " + maker + ".forClass(" + plan.naming(raw) + ".class);");
                verification.matchers.put(at, captor + ".capture()");
            });
            List<String> matchers = IntStream.range(0, method.getParameterCount())
                    .mapToObj(at -> verification.matchers.getOrDefault(at, plan.mocks.any(mock, method, at))).toList();
            lines.add(verify(mock, verification.times) + Objects.requireNonNullElse(verification.call, plan.mocks.written(method, matchers)) + ";");
        });
        return lines;
    }

    private static String verify(Mock mock, long times) {
        return "verify(" + mock.variable + (times == 1 ? "" : times == 0 ? ", never()" : ", times(" + times + ")") + ")";
    }
}
