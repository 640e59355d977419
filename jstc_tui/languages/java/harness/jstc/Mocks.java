package jstc;

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes the doubles of a case into lambdas and mocks, and writes their stubs. */
final class Mocks {
    static final String TEXT = "mock@000000"; // what any of them prints as, which no check will hold on to
    private static final String QUERY = "(find|get|read|load|fetch|search|query|list|count|exists|is|has|lookup)([A-Z]\\w*)?";

    final Map<String, Mock> all = new LinkedHashMap<>();
    private final Plan plan;

    Mocks(Plan plan) {
        this.plan = plan;
    }

    Mock named(String variable) {
        return all.get(variable);
    }

    /** The functions behind a spy or its name, by their places in the case. A mock records its calls anyway. */
    Map<List<Integer>, Node> functions(Node value, List<Integer> place) {
        Plan.Step step = value.is("Ref") ? plan.step(value.text("name")) : null;
        if (step != null && step.node.is("Let")) return functions(step.node.node("value"), List.of(step.position, 0));
        if (!value.text("kind").equals("spy")) return Map.of(place, value);
        Map<List<Integer>, Node> functions = new LinkedHashMap<>();
        value.nodes("args").forEach(function -> functions.put(Plan.inside(place, functions.size()), function));
        return functions;
    }

    /** A lambda has one reply, so a spy with more needs a mock. */
    Expr spy(Node value, Type wanted, List<Integer> place) {
        Map<List<Integer>, Node> functions = functions(value, place);
        if (functions.size() != 1) throw new Misfit("a lambda gives the same reply each time");
        Map.Entry<List<Integer>, Node> only = functions.entrySet().iterator().next();
        return plan.values.fit(only.getValue(), wanted, only.getKey());
    }

    Expr lambda(Node function, Type wanted, List<Integer> place) {
        Class<?> type = Types.raw(wanted);
        Method method = Types.functional(type);
        if (method == null || type == Iterable.class || type == Comparable.class) return null;
        Reply reply = Reply.of(plan, function, method, wanted, place);
        Class<?> returns = method.getReturnType();
        List<String> names = IntStream.range(0, method.getParameterCount()).mapToObj(at -> "" + (char) ('p' + at)).toList();
        Expr result = reply.value() != null || returns == void.class ? reply.value() : empty(returns);
        String body = switch (reply.action()) {
            case "throws" -> "{ throw " + result.source() + "; }";
            case "echoes" -> names.get(reply.parameter());
            default -> result == null ? "{ }" : result.source();
        };
        String head = names.size() == 1 ? names.get(0) : "(" + String.join(", ", names) + ")";
        return new Expr(null, head + " -> " + body, () -> proxy(type, (self, called, args) -> {
            if (called.isDefault()) return InvocationHandler.invokeDefault(self, called, args);
            return reply.answer(result == null ? null : result.run(), args);
        }));
    }

    private Expr empty(Type type) {
        Object empty = Mock.empty(Types.raw(type));
        Node value = empty instanceof Boolean || empty instanceof Number ? Node.lit(empty)
                : empty instanceof Collection || empty instanceof java.util.stream.Stream ? Node.of("ListOf", "items", List.of())
                : empty instanceof Map ? Node.of("Record", "fields", List.of()) : Node.lit(null);
        return plan.values.fit(value, type, List.of());
    }

    static Object proxy(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> {
            if (method.getDeclaringClass() != Object.class) return handler.invoke(self, method, args == null ? new Object[0] : args);
            return method.getName().equals("equals") ? (Object) (self == args[0])
                    : method.getName().equals("hashCode") ? (Object) System.identityHashCode(self) : TEXT;
        });
    }

    /** The platform's own basics are never mocked. */
    private static boolean isOpen(Class<?> type) {
        boolean isClosed = Modifier.isFinal(type.getModifiers()) || type.isSealed() || type.isEnum();
        return !isClosed && !type.getPackageName().matches("java\\.(lang|util|io|nio|math|time).*");
    }

    static boolean cannotBeBuilt(Class<?> type) {
        return isOpen(type) && Members.constructors(type).isEmpty();
    }

    /** What can be built is built, unless it may lead out of the process. */
    private boolean isMockable(Class<?> type) {
        boolean isClient = !Types.isPlatform(type) && type.getSimpleName().matches(".*(Template|Client|Sender|DataSource)");
        return cannotBeBuilt(type) || (isOpen(type) && (isClient || plan.project.manifest.collaborators().contains(type.getName())));
    }

    /** `members` is a record, at `place`. Without a place, search hears nothing of it. */
    Expr mock(Node members, Type wanted, List<Integer> place) {
        Class<?> type = Types.raw(wanted);
        if (!plan.project.manifest.mocks() || !isMockable(type)) return null;
        Mock mock = new Mock(wanted, place);
        int position = 0;
        for (Map.Entry<String, Node> member : members.fields().entrySet()) {
            List<Integer> inside = Plan.inside(place == null ? List.of() : place, position++);
            if (member.getValue().is("Lit")) continue; // Java has no use for a stand-in's data
            Method method = mock.method(member.getKey());
            List<Reply> replies = new ArrayList<>();
            functions(member.getValue(), inside).forEach((at, one) -> replies.add(Reply.of(plan, one, method, wanted, at)));
            if (isEndless(method, replies)) replies.add(new Reply("", null, 0, replies.get(0).place(), false));
            mock.replies.put(method, replies);
        }
        mock.variable = plan.fresh(Plan.decapitalised(type.getSimpleName()));
        plan.setUp(plan.naming(wanted) + " " + mock.variable + " = mock(" + Types.source(type) + ".class);");
        if (!plan.trying) {
            mock.replies.forEach((method, replies) -> stub(mock, method, replies));
            if (place != null) all.put(mock.variable, mock);
        }
        return new Expr(wanted, mock.variable, mock::make, 2);
    }

    /** Of the platform's HttpClient. A body that is no text is sent as JSON. */
    Expr response(Node status, Node body) {
        Node text = body.is("Lit") ? body : Node.lit(Worker.JSON.toJson(Requests.data(body)));
        List<?> members = List.of(List.of("statusCode", returning(status)), List.of("body", returning(text)));
        Type type = new Types.Generic(java.net.http.HttpResponse.class, List.of(String.class));
        boolean isSuccess = status.scalar() instanceof Long code && code < 300;
        return mock(Node.of("Record", "fields", members.subList(0, isSuccess ? 2 : 1)), type, null);
    }

    private static Node returning(Node value) {
        return Node.of("Func", "action", "returns", "values", List.of(value));
    }

    static boolean isQuery(Method method) {
        return method.getReturnType() != void.class && method.getName().matches(QUERY);
    }

    /** A cursor that always has more. */
    private static boolean isEndless(Method method, List<Reply> replies) {
        Expr value = replies.get(replies.size() - 1).value();
        return method.getName().matches("next|hasNext|hasMore\\w*") && value != null && value.source().equals("true");
    }

    private void stub(Mock mock, Method method, List<Reply> replies) {
        if (replies.stream().allMatch(Reply::isEmpty)) return;
        Type result = mock.result(method);
        String call = Objects.requireNonNullElseGet(exactCall(mock, method, replies), () -> anyCall(mock, method));
        // `when` needs a result whose type the compiler can work out from the matchers.
        boolean isInferred = result instanceof Types.Generic generic
                && (method.getTypeParameters().length > 0 || generic.arguments().stream().anyMatch(Types.Wildcard.class::isInstance));
        boolean leads = result == void.class || isInferred;
        String turns = replies.stream().map(reply -> switch (reply.action()) {
            case "throws" -> "Throw(" + reply.value().source() + ")";
            case "echoes" -> "Answer(invocation -> invocation.getArgument(" + reply.parameter() + "))";
            default -> result == void.class ? "Nothing()" : "Return(" + (reply.isEmpty() ? empty(result) : reply.value()).source() + ")";
        }).map(turn -> (leads ? "do" : "then") + turn).collect(Collectors.joining("."));
        plan.setUp(leads ? turns + ".when(" + mock.variable + ")" + call + ";" : "when(" + mock.variable + call + ")." + turns + ";");
    }

    /** A query whose arguments are checked says them in its stub: with others, the test would not get its reply. */
    private String exactCall(Mock mock, Method method, List<Reply> replies) {
        Reply reply = replies.get(0);
        boolean isFilled = reply.action().equals("returns") && !reply.isEmptyList() && !reply.value().source().matches("null|false|0L?|.*\\.empty\\(\\)");
        if (!isFilled || replies.size() > 1 || !isQuery(method) || plan.checks.size() < 2) return null;
        for (Node check : plan.checks) {
            Node subject = check.node("subject");
            boolean isAbout = subject.text("name").equals(plan.current.node.text("name")) && subject.path().equals(List.of(mock.key(method), "calls"));
            List<Node> calls = isAbout && check.node("expected").is("ListOf") ? check.node("expected").nodes("items") : List.of();
            if (calls.size() == 1 && calls.get(0).nodes("items").stream().allMatch(one -> one.kind().matches("Lit|Export"))) {
                mock.exact.add(method);
                return call(mock, method, arguments(mock, method, calls.get(0)));
            }
        }
        return null;
    }

    /** `listed` has the values of one call. */
    List<Expr> arguments(Mock mock, Method method, Node listed) {
        List<Type> types = mock.parameters(method);
        List<Node> given = listed.nodes("items");
        return IntStream.range(0, types.size()).mapToObj(at -> plan.values.fit(given.get(at), types.get(at), List.of())).toList();
    }

    /** `.send("Ada", 2)` */
    String call(Mock mock, Method method, List<Expr> arguments) {
        List<String> sources = new ArrayList<>();
        for (Type type : mock.parameters(method)) {
            Expr argument = arguments.get(sources.size());
            boolean casts = mock.hasRival(method) && (argument.type() == null || Types.raw(argument.type()) != Types.raw(type));
            sources.add((casts ? "(" + plan.naming(Types.raw(type)) + ") " : "") + argument.source());
        }
        return written(method, sources);
    }

    /** `.save(any())` */
    String anyCall(Mock mock, Method method) {
        return written(method, IntStream.range(0, method.getParameterCount()).mapToObj(at -> any(mock, method, at)).toList());
    }

    String any(Mock mock, Method method, int position) {
        Class<?> type = Types.raw(mock.parameters(method).get(position));
        String name = type.getName();
        if (type.isPrimitive()) return "any" + Character.toUpperCase(name.charAt(0)) + name.substring(1) + "()";
        if (method.isVarArgs() && position == method.getParameterCount() - 1) return "any(" + plan.naming(type) + ".class)";
        return !mock.hasRival(method) ? "any()" : type == String.class ? "anyString()" : "any(" + plan.naming(type) + ".class)";
    }

    String written(Method method, List<String> arguments) {
        plan.using(method);
        return "." + method.getName() + "(" + String.join(", ", arguments) + ")";
    }

    List<Map<String, Object>> hints(boolean hasFailed) {
        List<Map<String, Object>> hints = new ArrayList<>();
        all.values().forEach(mock -> hints.addAll(mock.hints(hasFailed)));
        return hints;
    }
}
