package jstc;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reports what a run left behind, as domain/snapshot.py defines it. It states only what the static types let a test assert. */
final class Camera {
    /** Looking changed something, so what was seen after it cannot be trusted. */
    static final class Disturbed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final int MAX_ITEMS = 12;
    private static final int MAX_PARTS = 4; // of a collection that is not written out
    private static final Pattern NOISE = Pattern.compile("\\S*(@[0-9a-f]{5,8}\\b|\\$Proxy|\\$Lambda)\\S*|Mock for|\\bjstc\\.\\S*");
    private static final List<String> PATHS = List.of(Contacts.TEMPORARY.toString(), Contacts.PROJECT.toString());
    private static final String PAGE_REQUEST = "org.springframework.data.domain.PageRequest";
    private static final Set<String> IMPURE = new HashSet<>(); // getters that turned out to write
    private final Plan plan;
    private final Checks checks;
    private final List<Node> observations = new ArrayList<>();
    private final Map<Object, Integer> ids = new IdentityHashMap<>();

    Camera(Plan plan) {
        this.plan = plan;
        checks = new Checks(plan);
    }

    static boolean isPortable(String text) {
        return PATHS.stream().noneMatch(text::contains) && !NOISE.matcher(text).find()
                && text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE);
    }

    private static Node ref(Plan.Step step) {
        return Node.of("Ref", "name", step.node.text("name"), "path", List.of(), "awaited", false);
    }

    private static Node inside(Node subject, Object... steps) {
        List<Object> path = subject.path();
        path.addAll(List.of(steps));
        return Node.of("Ref", "name", subject.text("name"), "path", path, "awaited", false);
    }

    Node snapshot(List<Plan.Step> ran) throws Exception {
        ran.stream().filter(step -> step.expr != null && !step.node.text("name").isEmpty() && !Requests.isDriver(step)).forEach(this::variable);
        if (Guard.usesFiles()) files();
        return Node.of("Snapshot", "observations", observations, "project", Contacts.PROJECT.toString(), "paths", PATHS, "noise", NOISE.pattern());
    }

    private void observed(Node subject, String how, Node seen) {
        observations.add(Node.of("Observation", "subject", subject, "how", how, "seen", seen));
    }

    private void variable(Plan.Step step) {
        Node self = ref(step);
        if (step.error != null) {
            observed(self, "threw", error(step.error));
        } else if (step.isRequest) {
            plan.responses.parts(step.value, (part, name, value) -> attribute(inside(self, part, name), value))
                    .forEach((part, seen) -> observed(inside(self, part), "made", seen));
        } else if (step.filled != null) {
            bean(self, step);
        } else if (step.expr.type() == void.class) {
            observed(self, "made", Node.of("Seen", "type", "undefined"));
        } else if (step.target != null && step.target.getName().equals("hashCode") && step.receiver != null) {
            observed(self, "made", Node.of("Seen", "type", "number", "literal", step.node.node("callee"))); // the number is nobody's promise
        } else if (step.mock == null && (step.node.is("Call") || isReading(step) || step.node.node("value").text("kind").equals("writable"))) {
            observed(self, "made", named(see(self, step.value, 0), step));
        } else {
            observed(self, "given", outline(self, step.value));
        }
        if (step.mock != null) recorded(self, step.mock);
    }

    /** Of an earlier value's member, or of a constant that is all that the case is about. */
    private boolean isReading(Plan.Step step) {
        Node value = step.node.node("value");
        return value.is("Ref") || (value.is("Export") && plan.steps.size() == 1);
    }

    /** What the test set itself is no news, so only the getters of fields that have changed are asked. */
    private void bean(Node self, Plan.Step step) {
        Map<String, Object> now = Setters.fields(step.value);
        now.keySet().removeIf(name -> Objects.equals(now.get(name), step.filled.get(name)));
        List<?> changed = steps(self, step.value, 0).stream()
                .filter(getter -> now.containsKey(Setters.fieldOf(getter.toString()))).toList();
        observed(self, changed.isEmpty() ? "given" : "made", outline(self, step.value).with("parts", parts(self, step.value, changed, 0)));
    }

    private Node attribute(Node subject, Object value) {
        Node literal = value == null ? null : argument(value);
        return literal != null && holds(subject, "equals", literal) ? literal : null;
    }

    private void recorded(Node self, Mock mock) {
        boolean hasEffect = plan.mocks.all.values().stream().flatMap(one -> one.calls.keySet().stream()).anyMatch(method -> !Mocks.isQuery(method));
        mock.calls.keySet().stream().filter(method -> !Mocks.isQuery(method) || tells(mock, method, hasEffect))
                .sorted(Comparator.comparing(method -> method.getReturnType() != void.class))
                .forEach(method -> calls(inside(self, mock.key(method), "calls"), mock.calls.get(method)));
        if (mock.calls.isEmpty()) observed(inside(self, "calls"), "recorded", Node.of("Seen", "type", "array", "size", 0, "literal", list(List.of())));
    }

    /** A query is worth a word only for what it asks. Beside an effect, it must also have found something. */
    private boolean tells(Mock mock, Method query, boolean hasEffect) {
        return (!hasEffect || mock.isAnswered(query)) && Stream.of(mock.callsOf(query).get(0)).anyMatch(value -> argument(value) != null);
    }

    /** An implementation is named only if it is the project's. */
    private Node named(Node seen, Plan.Step step) {
        if (!seen.json().has("id")) return seen;
        Class<?> actual = step.value.getClass();
        Class<?> type = Project.owns(actual) && Types.isNameable(actual) ? actual : Types.raw(step.expr.type());
        return holds(ref(step), "instance", Node.lit(type.getSimpleName())) ? seen.with("class_name", type.getSimpleName()) : seen;
    }

    private static Node error(Throwable error) {
        Class<?> type = Types.nameable(error.getClass());
        boolean isOwn = Probes.OWN_ERRORS.contains(error) && error.getCause() == null;
        return Node.of("Seen", "type", "error", "parts", List.of(List.of("name", text(type.getSimpleName())),
                List.of("class", text(type.getName())), List.of("message", text(error.getMessage()).with("local", !isOwn))));
    }

    private static Node text(String text) {
        return Node.of("Seen", "type", "string", "literal", Node.lit(text));
    }

    /** Calls go by their arguments where a test can write those. Else the only one goes by their parts, or they by their number. */
    private void calls(Node subject, List<Object[]> calls) {
        Node seen = Node.of("Seen", "type", "array", "declared", true, "size", calls.size());
        Node all = calls.size() > MAX_PARTS ? null : whole(calls.stream().map(call -> whole(Stream.of(call).map(this::argument).toList())).toList());
        if (all != null && holds(subject, "equals", all)) {
            seen.with("literal", all);
        } else if (calls.size() == 1) {
            List<Object> arguments = new ArrayList<>();
            for (Object value : calls.get(0)) {
                Node inner = inside(subject, 0, arguments.size());
                Node literal = argument(value);
                boolean isWritten = literal != null && holds(inner, "equals", literal);
                arguments.add(List.of(arguments.size(), isWritten ? Node.of("Seen", "type", "object", "literal", literal) : captured(inner, value)));
            }
            seen.with("parts", List.of(List.of(0, Node.of("Seen", "type", "array", "declared", true, "parts", arguments))));
        }
        observed(subject, "recorded", seen);
    }

    /** What was left unset in it is no part of what the code sent. */
    private Node captured(Node subject, Object value) {
        Node seen = see(subject, value, 0);
        if (seen.json().has("parts")) {
            seen.json().getAsJsonArray("parts").asList().removeIf(part -> {
                Node inner = new Node(part.getAsJsonArray().get(1).getAsJsonObject());
                return inner.json().has("literal") && List.of(Node.lit(null), list(List.of())).contains(inner.node("literal"));
            });
        }
        return seen;
    }

    /** Null unless all can be written. */
    private static Node whole(List<Node> items) {
        return items.stream().allMatch(Objects::nonNull) ? list(items) : null;
    }

    /** A value that the code handed on, as a literal, one of the test's variables, or a list or a record of those. */
    private Node argument(Object value) {
        Node literal = literal(value);
        if (literal != null) return literal;
        for (Plan.Step step : plan.steps) {
            if (step.value == value && !step.node.text("name").isEmpty()) return ref(step);
        }
        if (value.getClass().getName().equals(PAGE_REQUEST)) {
            String source = "%s.of(%s, %s)".formatted(PAGE_REQUEST, Responses.read(value, "getPageNumber"), Responses.read(value, "getPageSize"));
            return (Boolean) Responses.read(value, "getSort", "isSorted") ? null : Node.of("Raw", "source", source, "type", "");
        }
        List<Object> items = items(value);
        if (items != null) return items.size() > MAX_PARTS ? null : whole(items.stream().map(this::argument).toList());
        if (!value.getClass().isRecord() || plan.project.fileOf(value.getClass()) == null) return null;
        List<Object> fields = new ArrayList<>();
        for (RecordComponent part : value.getClass().getRecordComponents()) {
            Node written = argument(Responses.read(value, part.getName()));
            if (written == null) return null;
            fields.add(List.of(part.getName(), written));
        }
        return Node.of("Fixture", "kind", "instance", "args", List.of(export(value.getClass()), Node.of("Record", "fields", fields)));
    }

    private Node export(Class<?> type, String... members) {
        String file = plan.project.fileOf(type);
        List<Object> path = new ArrayList<>(file == null ? List.of() : List.of(Types.name(type).split("\\.")));
        path.addAll(List.of(members));
        return Node.of("Export", "module", file == null ? type.getName() : file, "path", path, "external", file == null);
    }

    private void files() throws Exception {
        try (Stream<Path> paths = Files.walk(Guard.folder())) {
            for (Path path : paths.filter(Files::isRegularFile).sorted().limit(Worker.bounds.parts()).toList()) {
                Node file = Node.of("Fixture", "kind", "read_file", "args", List.of(Node.lit(Guard.folder().relativize(path).toString())));
                Node seen = outline(file, new String(Files.readAllBytes(path), java.nio.charset.StandardCharsets.UTF_8));
                if (seen.json().has("literal")) observed(file, "made", seen);
            }
        }
    }

    private boolean holds(Node subject, String op, Node expected) {
        return checks.holds(Node.of("Check", "subject", subject, "op", op, "expected", expected));
    }

    private static Node list(List<Node> items) {
        return Node.of("ListOf", "items", items);
    }

    private static List<Object> items(Object value) {
        if (value instanceof Collection<?> collection && Types.isPlatform(value.getClass())) return new ArrayList<>(collection);
        if (value == null || !value.getClass().isArray()) return null;
        List<Object> items = new ArrayList<>();
        for (int at = 0; at < Array.getLength(value); at++) items.add(Array.get(value, at));
        return items;
    }

    private Node literal(Object value) {
        if (value == null || value instanceof Boolean) return Node.lit(value);
        if (value instanceof String || value instanceof Character) return value.toString().length() > Worker.bounds.text() ? null : Node.lit(value.toString());
        if (value instanceof BigDecimal) return null;
        if (value instanceof Number number) {
            double real = number.doubleValue();
            if (Double.isFinite(real)) return Node.lit(number);
            String name = Double.isNaN(real) ? "NaN" : real > 0 ? "POSITIVE_INFINITY" : "NEGATIVE_INFINITY";
            return Node.of("Export", "module", value.getClass().getName(), "path", List.of(name), "external", true);
        }
        if (value instanceof Enum<?> constant) return export(constant.getDeclaringClass(), constant.name());
        List<Object> items = items(value);
        if (items == null || items.size() > MAX_ITEMS || items.stream().anyMatch(item -> items(item) != null)) return null;
        return whole(items.stream().map(this::literal).toList());
    }

    /** A value without its parts. */
    private Node outline(Node subject, Object value) {
        Node seen = Node.of("Seen", "type", "object", "declared", true);
        Node literal = literal(value);
        if (literal != null && holds(subject, "equals", literal)) seen.with("literal", literal);
        else if (literal == null && !(value instanceof String)) seen.with("id", ids.computeIfAbsent(value, unseen -> ids.size() + 1));
        List<Object> items = items(value);
        int size = value instanceof String text ? text.length() : items != null ? items.size()
                : value instanceof Map<?, ?> map && Types.isPlatform(map.getClass()) ? map.size() : -1;
        boolean isCut = literal == null && value instanceof String;
        return size >= 0 && !isCut && holds(subject, "length", Node.lit(size)) ? seen.with("size", size) : seen;
    }

    private Node see(Node subject, Object value, int depth) {
        Node seen = outline(subject, value);
        if (value == null || value instanceof String || seen.json().has("literal")) return seen;
        return seen.with("parts", parts(subject, value, steps(subject, value, depth), depth));
    }

    private List<Object> parts(Node subject, Object value, List<?> steps, int depth) {
        List<Object> parts = new ArrayList<>();
        for (Object step : steps) {
            Node inner = inside(subject, step);
            Object part = read(value, step, inner);
            if (!(part instanceof Throwable)) parts.add(List.of(step, see(inner, part, depth + 1)));
        }
        return parts;
    }

    /** Indexes, keys, and the names of public fields and getters. Those run the project's code, so few are asked. */
    private static List<?> steps(Node subject, Object value, int depth) {
        List<Object> items = items(value);
        int most = depth < Worker.bounds.depth() ? MAX_PARTS : 0;
        if (items != null) return IntStream.range(0, Math.min(most, items.size())).boxed().toList();
        if (value instanceof Map<?, ?> map && Types.isPlatform(map.getClass())) {
            return map.keySet().stream().map(Camera::key).filter(Objects::nonNull).sorted().limit(most).toList();
        }
        if (value instanceof Optional<?> optional) return List.of(optional.isPresent() ? "get" : "isPresent");
        if (value instanceof CharSequence || value instanceof java.io.StringWriter || value instanceof ByteArrayOutputStream
                || value instanceof Character || value instanceof Number || value instanceof java.time.temporal.Temporal || value instanceof java.time.temporal.TemporalAmount
                || value instanceof UUID || value instanceof java.net.URI) {
            return List.of("toString");
        }
        if (value instanceof java.net.http.HttpRequest) return List.of("method", "uri");
        boolean isContent = depth == 0 || subject.path().get(subject.path().size() - 1).toString().matches("\\d+|\\[.*") || subject.path().contains("get");
        if (depth >= Worker.bounds.depth() || !isContent) return List.of();
        Stream<String> getters = Types.methods(value.getClass()).stream().filter(Camera::isGetter).map(Method::getName);
        Stream<String> fields = Stream.of(value.getClass().getFields())
                .filter(field -> !Types.isStatic(field) && Project.owns(field.getDeclaringClass())).map(Field::getName);
        return Stream.of(Stream.of("getMessage").filter(message -> value instanceof Throwable), fields, getters)
                .flatMap(names -> names).distinct().limit(Worker.bounds.parts()).toList();
    }

    private static String key(Object key) {
        if (key instanceof Integer) return "[" + key + "]";
        return key instanceof String text && text.matches("[\\w .,:/=@+-]{0,40}") ? "[\"" + text + "\"]" : null;
    }

    private static boolean isGetter(Method method) {
        Class<?> owner = method.getDeclaringClass();
        boolean isComponent = owner.isRecord() && Stream.of(owner.getRecordComponents()).anyMatch(part -> part.getAccessor().equals(method));
        boolean isPlain = Modifier.isPublic(method.getModifiers()) && !Types.isStatic(method) && method.getParameterCount() == 0;
        boolean isFluent = method.getReturnType() == void.class || method.getReturnType() == owner;
        return (isComponent || method.getName().matches("(get|is|has)[A-Z].*|size|length|count"))
                && isPlain && !isFluent && Project.owns(owner) && !method.isAnnotationPresent(Deprecated.class);
    }

    /** The part, or else what keeps it from being read. */
    private Object read(Object holder, Object step, Node subject) {
        String key = holder.getClass().getName() + "." + step;
        if (IMPURE.contains(key)) return new Disturbed();
        long writes = Probes.writes;
        Object part;
        try {
            part = plan.members.value(subject, Object.class).run();
        } catch (Throwable unreadable) {
            part = unreadable;
        }
        if (Probes.writes != writes && IMPURE.add(key)) throw new Disturbed();
        return part;
    }
}
