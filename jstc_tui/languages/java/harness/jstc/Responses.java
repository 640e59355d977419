package jstc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.*;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The reply to a request: its parts as domain/entries.py names them, and MockMvc's matchers for checks of those. */
final class Responses {
    private static final Map<Long, String> STATUSES = Map.ofEntries(
            Map.entry(200L, "isOk"), Map.entry(201L, "isCreated"), Map.entry(202L, "isAccepted"), Map.entry(204L, "isNoContent"),
            Map.entry(302L, "isFound"), Map.entry(400L, "isBadRequest"), Map.entry(401L, "isUnauthorized"), Map.entry(403L, "isForbidden"),
            Map.entry(404L, "isNotFound"), Map.entry(409L, "isConflict"), Map.entry(500L, "isInternalServerError"));
    private static final String BINDING = "org.springframework.validation.BindingResult.";
    private static final int FEW_FIELDS = 3; // read better one by one than as JSON
    private final Plan plan;

    Responses(Plan plan) {
        this.plan = plan;
    }

    static int status(Object result) {
        return (Integer) read(result, "getResponse", "getStatus");
    }

    /** Null if a step on the way is. */
    static Object read(Object holder, String... getters) {
        try {
            for (String getter : getters) holder = holder == null ? null : Library.send(holder, getter);
            return holder;
        } catch (Throwable error) {
            throw new Misfit(error.toString());
        }
    }

    interface Writer {
        /** An attribute's value as a test can write it, or null. */
        Node literal(String part, String name, Object value);
    }

    Map<String, Node> parts(Object result, Writer writer) {
        Map<String, Node> parts = new LinkedHashMap<>(Map.of("status", scalar(status(result))));
        String location = (String) read(result, "getResponse", "getRedirectedUrl");
        if (location != null) parts.put("location", scalar(location.replaceAll("\\bnull\\b", "*"))); // a mock gives a saved entity no id
        if (location == null && read(result, "getModelAndView", "getViewName") instanceof String view) parts.put("view", scalar(view));
        String text = new String((byte[]) read(result, "getResponse", "getContentAsByteArray"), UTF_8);
        JsonElement body = String.valueOf(read(result, "getResponse", "getContentType")).contains("json") ? parsed(text) : null;
        if (body != null) parts.put("body", seen(body));
        else if (!text.isEmpty() && text.length() < Worker.bounds.text()) parts.put("text", scalar(text));
        Map<String, Node> model = new TreeMap<>();
        Map<String, Node> errors = new TreeMap<>();
        attributes(read(result, "getModelAndView", "getModel")).forEach((name, value) -> {
            if (!name.startsWith(BINDING)) model.put(name, writer.literal("model", name, value));
            else errors.put(name.substring(BINDING.length()), rejected(value));
        });
        Map<String, Node> flash = new TreeMap<>();
        attributes(read(result, "getFlashMap")).forEach((name, value) -> flash.put(name, writer.literal("flash", name, value)));
        parts.put("errors", record(errors));
        parts.put("flash", record(flash));
        parts.put("model", record(model));
        parts.values().removeIf(Objects::isNull);
        return parts;
    }

    private static JsonElement parsed(String text) {
        try {
            return Optional.of(JsonParser.parseString(text)).filter(body -> body.isJsonObject() || body.isJsonArray()).orElse(null);
        } catch (JsonParseException garbled) {
            return null;
        }
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> attributes(Object map) {
        return map == null ? Map.of() : (Map<String, Object>) map;
    }

    /** The names of the fields that validation rejected. Their messages depend on the locale, and their order on chance. */
    private static Node rejected(Object binding) {
        List<Node> fields = ((List<?>) read(binding, "getFieldErrors")).stream().map(error -> (String) read(error, "getField"))
                .distinct().sorted().map(Node::lit).toList();
        return fields.isEmpty() ? null : Node.of("ListOf", "items", fields);
    }

    private static Node record(Map<String, Node> literals) {
        List<Object> parts = new ArrayList<>();
        literals.forEach((name, literal) -> {
            if (literal != null) parts.add(List.of(name, Node.of("Seen", "type", "object", "literal", literal)));
        });
        return parts.isEmpty() ? null : Node.of("Seen", "type", "object", "declared", true, "parts", parts);
    }

    private static Node scalar(Object value) {
        return Node.of("Seen", "type", value instanceof String ? "string" : "number", "literal", Node.lit(value));
    }

    private static Node seen(JsonElement value) {
        if (value instanceof JsonObject object) {
            List<?> parts = object.entrySet().stream().filter(field -> !field.getValue().isJsonNull()) // the matchers mind no further fields
                    .map(field -> List.of(field.getKey(), seen(field.getValue()))).toList();
            return Node.of("Seen", "type", "object", "shape", "record", "declared", true, "parts", parts);
        }
        if (!(value instanceof JsonArray array)) return Node.of("Seen", "type", "object", "declared", true, "literal", Node.lit(value));
        List<?> parts = IntStream.range(0, array.size()).mapToObj(at -> List.of(at, seen(array.get(at)))).toList();
        // Without Spring Boot's settings, Jackson writes a date as numbers, which the application never does.
        boolean isDate = array.toString().matches("\\[\\d{4}(,\\d\\d?){2}(,\\d+){0,4}]");
        return Node.of("Seen", "type", "array", "shape", "list", "declared", true, "size", array.size(), "parts", parts, "local", isDate);
    }

    /** Its source is the links that follow the request. */
    Expr expectation(Plan.Step step, Node check) {
        List<Expr> matchers = matchers(check.node("subject").path(), check.text("op"), check.node("expected"));
        String links = matchers.stream().map(one -> Requests.BREAK + ".andExpect(" + one.source() + ")").collect(Collectors.joining());
        return new Expr(boolean.class, links, () -> {
            for (Expr matcher : matchers) Library.send(matcher.run(), "match", step.value);
            return true;
        });
    }

    private List<Expr> matchers(List<Object> path, String op, Node expected) {
        String part = path.isEmpty() ? "" : path.get(0).toString();
        if (part.equals("body")) return body(path.stream().skip(1).map(Responses::step).collect(Collectors.joining("", "$", "")), op, expected);
        if (op.equals("matches") && part.equals("text")) {
            Expr pattern = Library.text("(?s).*(" + expected.scalar() + ").*");
            return List.of(Library.then(matcher("content"), "string", Library.imported(plan.project.load("org.hamcrest.Matchers"), "matchesPattern", pattern)));
        }
        if (!op.matches("equals|same") || path.size() != (part.matches("model|flash|errors") ? 2 : 1)) throw new Misfit("MockMvc cannot check this");
        Expr name = Library.text(path.get(path.size() - 1).toString());
        return List.of(switch (part) {
            case "status" -> STATUSES.containsKey(expected.scalar()) ? Library.then(matcher("status"), STATUSES.get(expected.scalar()))
                    : Library.then(matcher("status"), "is", value(expected));
            case "location" -> expected.scalar().toString().contains("*") ? matcher("redirectedUrlPattern", value(expected))
                    : plan.checks.stream().anyMatch(Responses::redirects) ? matcher("redirectedUrl", value(expected))
                    : Library.then(matcher("header"), "string", Library.text("Location"), value(expected));
            case "view" -> Library.then(matcher("view"), "name", value(expected));
            case "text" -> Library.then(matcher("content"), "string", value(expected));
            case "model", "flash" -> Library.then(matcher(part), "attribute", name, value(expected));
            case "errors" -> Library.then(matcher("model"), "attributeHasFieldErrors",
                    Stream.concat(Stream.of(name), expected.nodes("items").stream().map(this::value)).toArray(Expr[]::new));
            default -> throw new Misfit("a reply has no " + part);
        });
    }

    private static boolean redirects(Node check) {
        return check.node("subject").path().equals(List.of("status")) && check.node("expected").scalar() instanceof Long status && status / 100 == 3;
    }

    private List<Expr> body(String path, String op, Node expected) {
        Expr found = matcher("jsonPath", Library.text(path));
        if (op.equals("length")) return List.of(Library.then(matcher("jsonPath", Library.text(path + ".length()")), "value", value(expected)));
        if (!op.matches("equals|close")) return List.of(Library.then(found, "exists"));
        if (expected.is("Lit")) return List.of(expected.scalar() == null ? Library.then(found, "doesNotExist") : Library.then(found, "value", value(expected)));
        Map<Object, Node> parts = new LinkedHashMap<>(expected.is("Record") ? expected.fields() : Map.of());
        if (expected.is("ListOf")) expected.nodes("items").forEach(item -> parts.put(parts.size(), item));
        if (parts.isEmpty()) return List.of(Library.then(found, "isEmpty"));
        List<Expr> matchers = new ArrayList<>(expected.is("ListOf") ? body(path, "length", Node.lit(parts.size())) : List.of());
        parts.forEach((step, part) -> matchers.addAll(body(path + step(step), op, part)));
        boolean isWhole = path.equals("$") && matchers.size() > FEW_FIELDS && plan.project.has("org.skyscreamer.jsonassert.JSONAssert");
        return isWhole ? List.of(Library.then(matcher("content"), "json", plan.requests.json(expected, Requests.BREAK + "        "))) : matchers;
    }

    private static String step(Object step) {
        String key = step.toString().replace("%", "%%"); // the path is a format
        return step instanceof Number ? "[" + key + "]" : key.matches("[A-Za-z_]\\w*") ? "." + key : "['" + key + "']";
    }

    private Expr matcher(String name, Expr... arguments) {
        return Library.imported(plan.project.load(Requests.MOCK_MVC + "result.MockMvcResultMatchers"), name, arguments);
    }

    private Expr value(Node expected) {
        return Values.asExpected(plan.values.fit(expected, Object.class, List.of()));
    }
}
