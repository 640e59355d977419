package jstc;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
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
        ran.stream().filter(step -> step.expr != null && !step.node.text("name").isEmpty()).forEach(this::variable);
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
        } else if (step.expr.type() == void.class) {
            observed(self, "made", Node.of("Seen", "type", "undefined"));
        } else if (step.target != null && step.target.getName().equals("hashCode") && step.receiver != null) {
            observed(self, "made", Node.of("Seen", "type", "number", "literal", step.node.node("callee"))); // the number is nobody's promise
        } else if (step.mock == null && (step.node.is("Call") || step.node.node("value").is("Ref") || step.node.node("value").text("kind").equals("writable"))) {
            observed(self, "made", named(see(self, step.value, 0), step));
        } else {
            observed(self, "given", outline(self, step.value));
        }
        if (step.mock == null) return;
        step.mock.calls.keySet().stream().sorted(Comparator.comparing(method -> method.getReturnType() != void.class))
                .forEach(method -> calls(inside(self, method.getName(), "calls"), step.mock.calls.get(method)));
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

    /** Mockito verifies one call with its arguments, or else how many there were. */
    private void calls(Node subject, List<Object[]> calls) {
        Node seen = Node.of("Seen", "type", "object", "size", calls.size());
        List<Node> arguments = Stream.of(calls.get(0)).map(this::argument).toList();
        Node only = calls.size() == 1 && arguments.stream().allMatch(Objects::nonNull) ? list(List.of(list(arguments))) : null;
        observed(subject, "recorded", only != null && holds(subject, "equals", only) ? seen.with("literal", only) : seen);
    }

    private Node argument(Object value) {
        Node literal = literal(value);
        return literal != null ? literal : plan.steps.stream().filter(step -> step.value == value && !step.node.text("name").isEmpty())
                .findFirst().map(Camera::ref).orElse(null);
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
        if (value instanceof Enum<?> constant) {
            Class<?> type = constant.getDeclaringClass();
            String file = plan.project.fileOf(type);
            List<Object> path = new ArrayList<>(file == null ? List.of() : List.of(Types.name(type).split("\\.")));
            path.add(constant.name());
            return Node.of("Export", "module", file == null ? type.getName() : file, "path", path, "external", file == null);
        }
        List<Object> items = items(value);
        if (items == null || items.size() > MAX_ITEMS || items.stream().anyMatch(item -> items(item) != null)) return null;
        List<Node> nodes = items.stream().map(this::literal).toList();
        return nodes.stream().allMatch(Objects::nonNull) ? list(nodes) : null;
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
        List<Object> parts = new ArrayList<>();
        for (Object step : steps(subject, value, depth)) {
            Node inner = inside(subject, step);
            Object part = read(value, step, inner);
            if (!(part instanceof Throwable)) parts.add(List.of(step, see(inner, part, depth + 1)));
        }
        return seen.with("parts", parts);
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
        boolean isContent = depth == 0 || subject.path().get(depth - 1).toString().matches("\\d+|\\[.*") || subject.path().contains("get");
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
