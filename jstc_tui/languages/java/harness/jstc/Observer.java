package jstc;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Proposes checks that hold for the values that a run produced. */
final class Observer {
    /** Looking changed something, so what was seen after it cannot be trusted. */
    static final class Disturbed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final int MAX_TEXT = 240;
    private static final int MAX_ITEMS = 8;
    private static final int MAX_CHECKS = 60;
    private static final Pattern IDENTITY = Pattern.compile("@[0-9a-f]{5,}|\\$Proxy|\\$Lambda|Mock for|\\bjstc\\.");
    private static final Set<String> IMPURE = new HashSet<>(); // getters that turned out to write
    private final Plan plan;
    private final Checks checks;
    private final List<Node> found = new ArrayList<>();
    private final Map<Object, Node> named = new IdentityHashMap<>();

    Observer(Plan plan) {
        this.plan = plan;
        checks = new Checks(plan);
    }

    static boolean isPortable(String text) {
        return Guard.isPortable(text) && !IDENTITY.matcher(text).find() && text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE);
    }

    private static Node ref(String name, List<Object> path) {
        return Node.of("Ref", "name", name, "path", path, "awaited", false);
    }

    private static Node inside(Node subject, Object... steps) {
        List<Object> path = subject.path();
        path.addAll(List.of(steps));
        return ref(subject.text("name"), path);
    }

    List<Node> observe(List<Plan.Step> ran) throws Exception {
        List<Plan.Step> bound = ran.stream().filter(step -> step.expr != null && !step.node.text("name").isEmpty()).toList();
        for (Plan.Step step : bound) {
            Node self = ref(step.node.text("name"), List.of());
            if (step.value != null && step.mock == null && literal(step.value) == null) named.putIfAbsent(step.value, self);
        }
        // The last result comes first, so that it has the pick of the checks.
        for (int at = bound.size() - 1; at >= 0; at--) variable(bound.get(at), at == bound.size() - 1);
        if (Guard.usesFiles()) files();
        if (found.isEmpty() && !bound.isEmpty()) {
            Plan.Step last = bound.get(bound.size() - 1);
            add(ref(last.node.text("name"), List.of()), "type", Node.lit("undefined"));
        }
        return found;
    }

    private void variable(Plan.Step step, boolean isLast) {
        Node self = ref(step.node.text("name"), List.of());
        if (step.error != null) {
            add(self, "throws", failure(step.error));
        } else if (step.mock != null) {
            step.mock.calls.keySet().stream().sorted(Comparator.comparing(method -> method.getReturnType() != void.class))
                    .forEach(method -> calls(inside(self, method.getName(), "calls"), step.mock.calls.get(method)));
        } else if (step.target != null && step.target.getName().equals("hashCode") && step.receiver != null) {
            Node callee = step.node.node("callee");
            add(self, "equals", callee);
        } else if (step.node.is("Call") || step.node.node("value").text("kind").equals("writable") || step.node.node("value").is("Ref")) {
            Node first = named.get(step.value);
            boolean isRepeat = first != null && !first.equals(self);
            if (isLast && isRepeat) add(self, "same", first);
            if (step.expr.type() != void.class && (isLast || !isRepeat)) describe(self, step.value, 0);
            if (isLast && found.isEmpty() && step.value != null) instance(self, step);
        }
    }

    private Node failure(Throwable error) {
        Class<?> type = Types.nameable(error.getClass());
        List<Object> fields = new ArrayList<>();
        fields.add(List.of("name", Node.lit(type.getSimpleName())));
        fields.add(List.of("class", Node.lit(type.getName())));
        String message = error.getMessage();
        // The platform's own wording changes between releases.
        boolean isOwn = Probes.OWN_ERRORS.contains(error) && error.getCause() == null;
        if (isOwn && message != null && message.length() <= 120 && isPortable(message)) fields.add(List.of("message", Node.lit(message)));
        return Node.of("Record", "fields", fields);
    }

    private void calls(Node subject, List<Object[]> calls) {
        List<Node> arguments = Stream.of(calls.get(0)).map(one -> named.containsKey(one) ? named.get(one) : literal(one)).toList();
        boolean isExact = calls.size() == 1 && arguments.stream().allMatch(Objects::nonNull);
        if (!isExact || !add(subject, "equals", list(List.of(list(arguments))))) add(subject, "length", Node.lit(calls.size()));
    }

    private void files() throws Exception {
        try (Stream<Path> paths = Files.list(Guard.folder())) {
            for (Path path : paths.filter(Files::isRegularFile).sorted().limit(3).toList()) {
                Node name = Node.lit(path.getFileName().toString());
                Node text = literal(new String(Files.readAllBytes(path), java.nio.charset.StandardCharsets.UTF_8));
                boolean[] isInput = {false};
                plan.steps.forEach(step -> step.node.walk(node -> isInput[0] |= node.equals(text)));
                if (text != null && !isInput[0]) add(Node.of("Fixture", "kind", "read_file", "args", List.of(name)), "equals", text);
            }
        }
    }

    private boolean add(Node subject, String op, Node expected) {
        Node check = Node.of("Check", "subject", subject, "op", op, "expected", expected);
        return found.size() < MAX_CHECKS && checks.holds(check) && found.add(check);
    }

    private static Node list(List<Node> items) {
        return Node.of("ListOf", "items", items);
    }

    private static List<Object> items(Object value) {
        if (value instanceof Collection<?> collection && Types.isPlatform(value.getClass())) return new ArrayList<>(collection);
        if (!value.getClass().isArray()) return null;
        List<Object> items = new ArrayList<>();
        for (int at = 0; at < Array.getLength(value); at++) items.add(Array.get(value, at));
        return items;
    }

    /** The value as a short literal, if it has one. */
    private Node literal(Object value) {
        if (value == null || value instanceof Boolean) return Node.lit(value);
        if (value instanceof String || value instanceof Character) {
            return value.toString().length() <= MAX_TEXT && isPortable(value.toString()) ? Node.lit(value.toString()) : null;
        }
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
        if (items == null || items.size() > MAX_ITEMS || items.stream().anyMatch(item -> item instanceof Collection)) return null;
        List<Node> nodes = items.stream().map(this::literal).toList();
        return nodes.stream().allMatch(Objects::nonNull) ? list(nodes) : null;
    }

    private void describe(Node subject, Object value, int depth) {
        Node literal = literal(value);
        boolean isRough = value instanceof Double && value.toString().matches(".*\\.\\d{10}.*");
        if (literal != null && add(subject, isRough ? "close" : "equals", literal)) return;
        if (value == null || (depth > 0 && named.containsKey(value) && add(subject, "same", named.get(value)))) return;
        List<Object> items = items(value);
        if (value instanceof String text) {
            if (isPortable(text)) add(subject, "length", Node.lit(text.length()));
        } else if (items != null) {
            add(subject, "length", Node.lit(items.size()));
            for (int at = 0; at < Math.min(2, items.size()) && depth < 2; at++) describe(inside(subject, at), items.get(at), depth + 1);
        } else if (value instanceof Map<?, ?> map && Types.isPlatform(value.getClass())) {
            add(subject, "length", Node.lit(map.size()));
            if (map.size() == 1) getter(subject, "toString", depth);
        } else if (value instanceof Optional<?> optional) {
            getter(subject, optional.isPresent() ? "get" : "isPresent", depth);
        } else if (value instanceof CharSequence || value instanceof java.io.StringWriter || value instanceof ByteArrayOutputStream
                || value instanceof Character || value instanceof Number || value instanceof java.time.temporal.Temporal || value instanceof java.time.Duration) {
            getter(subject, "toString", depth);
        } else if (depth < 2 && (depth == 0 || subject.path().get(depth - 1) instanceof Long || subject.path().contains("get"))) {
            getters(subject, value, depth);
        }
    }

    /** For a result that shows nothing else. An implementation is named only if it is the project's. */
    private void instance(Node subject, Plan.Step step) {
        Class<?> actual = step.value.getClass();
        Class<?> type = Project.owns(actual) && Types.isNameable(actual) ? actual : Types.raw(step.expr.type());
        if (!add(subject, "instance", Node.lit(type.getSimpleName()))) add(subject, "ok", Node.lit(null));
    }

    private void getters(Node subject, Object value, int depth) {
        if (value instanceof Throwable) getter(subject, "getMessage", depth);
        int before = found.size();
        for (Method method : Types.methods(value.getClass())) {
            Class<?> owner = method.getDeclaringClass();
            boolean isComponent = owner.isRecord() && Stream.of(owner.getRecordComponents()).anyMatch(part -> part.getAccessor().equals(method));
            boolean isGetter = isComponent || method.getName().matches("(get|is|has)[A-Z].*|size|length|count|toString");
            boolean isPlain = Modifier.isPublic(method.getModifiers()) && !Types.isStatic(method) && method.getParameterCount() == 0;
            boolean isFluent = method.getReturnType() == void.class || method.getReturnType() == owner;
            if (isGetter && isPlain && !isFluent && Project.owns(owner) && !method.isAnnotationPresent(Deprecated.class)) {
                getter(subject, method.getName(), depth);
            }
        }
        found.subList(before, found.size()).sort(Comparator.comparing(Observer::isDull));
    }

    private static boolean isDull(Node check) {
        Node expected = check.node("expected");
        return check.node("subject").path().contains("toString") || (expected.is("ListOf") && expected.nodes("items").isEmpty())
                || (expected.is("Lit") && String.valueOf(expected.scalar()).matches("null|false|0|-1|"));
    }

    private void getter(Node holder, String name, int depth) {
        Node subject = inside(holder, name);
        String key = "";
        Object value;
        long writes = Probes.writes;
        try {
            key = plan.members.value(holder, Object.class).run().getClass().getName() + "." + name;
            if (IMPURE.contains(key)) return;
            value = plan.members.value(subject, Object.class).run();
        } catch (Throwable unreadable) {
            value = unreadable;
        }
        if (Probes.writes != writes && IMPURE.add(key)) throw new Disturbed();
        if (!(value instanceof Throwable)) describe(subject, value, depth + 1);
    }
}
