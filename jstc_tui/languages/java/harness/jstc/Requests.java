package jstc;

import com.google.gson.*;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.*;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Sends requests to a Spring controller through a standalone MockMvc. domain/entries.py says what such a call looks like. */
final class Requests {
    /** A MockMvc, and the controller that it was built around. */
    private record Stage(Object mockMvc, Object controller) {}

    static final String MOCK_MVC = "org.springframework.test.web.servlet.";
    static final String BREAK = "\n        ";
    static final int COST = 2500;
    private static final String WITH_VIEWS = "mockmvc with views";
    private static final String ADVICE = "setControllerAdvice";
    private static final Pattern PLACEHOLDER = Pattern.compile(":(\\w+)");
    private static final int LONGEST_REQUEST = 84;
    private static final int LONGEST_JSON = 40; // on one line
    private static final ClassValue<Map<String, Stage>> STAGES = new ClassValue<>() {
        @Override
        protected Map<String, Stage> computeValue(Class<?> controller) {
            return new HashMap<>();
        }
    };
    private final Plan plan;

    Requests(Plan plan) {
        this.plan = plan;
    }

    static boolean isDriver(Plan.Step step) {
        return step.node.is("Let") && step.node.node("value").text("kind").equals("http_client");
    }

    /** Takes the fixture's arguments. When it runs, it gives a function that sends a request. */
    Expr driver(List<Node> args) {
        Expr controller = plan.values.fit(args.get(1), Object.class, List.of());
        Class<?> type = Types.raw(controller.type());
        Expr builder = Library.imported(plan.project.load(MOCK_MVC + "setup.MockMvcBuilders"), "standaloneSetup", controller);
        Map<String, Expr[]> settings = settings(type, WITH_VIEWS.equals(args.get(0).scalar()));
        for (String name : settings.keySet()) builder = Library.then(builder, BREAK, name, settings.get(name));
        Expr built = Library.then(builder, settings.isEmpty() ? "" : BREAK, "build");
        return new Expr(plan.project.load(MOCK_MVC + "MockMvc"), built.source(), () -> {
            Expr.run(List.of(settings.getOrDefault(ADVICE, new Expr[0]))); // each test makes its own, so each run must cover that
            return (Sender) request -> perform(built, controller.run(), request);
        });
    }

    private interface Sender {
        Object send(Object request) throws Throwable;
    }

    /** What an application context would have supplied. */
    private Map<String, Expr[]> settings(Class<?> controller, boolean needsViews) {
        Map<String, Expr[]> settings = new LinkedHashMap<>();
        Expr[] advice = plan.project.annotated("ControllerAdvice").stream()
                .filter(one -> Stream.of(one.getConstructors()).anyMatch(maker -> maker.getParameterCount() == 0))
                .peek(plan::naming).map(Library::built).toArray(Expr[]::new);
        if (advice.length > 0) settings.put(ADVICE, advice);
        if (Stream.of(controller.getDeclaredMethods()).filter(method -> method.getAnnotations().length > 0).map(Method::getParameterTypes)
                .flatMap(Stream::of).anyMatch(one -> one.getName().equals("org.springframework.data.domain.Pageable"))) {
            settings.put("setCustomArgumentResolvers", built("org.springframework.data.web.PageableHandlerMethodArgumentResolver"));
        }
        if (needsViews) {
            settings.put("setViewResolvers", built("org.springframework.web.servlet.view.InternalResourceViewResolver", "/templates/", ".html"));
        }
        return settings;
    }

    private Expr[] built(String name, String... arguments) {
        return new Expr[] {Library.built(plan.project.load(name), texts(List.of(arguments)))};
    }

    /** Building a MockMvc takes a hundred times as long as a request, so the first one is lent each later controller's fields. */
    private static Object perform(Expr built, Object controller, Object request) throws Throwable {
        Map<String, Stage> stages = STAGES.get(controller.getClass());
        String key = built.source().replaceFirst("\\(\\w+\\)", "");
        if (!stages.containsKey(key) || controller.getClass().isRecord()) stages.put(key, new Stage(built.run(), controller));
        Stage stage = stages.get(key);
        copy(controller, stage.controller());
        try {
            return Library.send(Library.send(stage.mockMvc(), "perform", request), "andReturn");
        } finally {
            copy(stage.controller(), controller);
        }
    }

    private static void copy(Object from, Object to) throws IllegalAccessException {
        for (Class<?> type = from.getClass(); from != to && type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Types.isStatic(field) && field.trySetAccessible()) field.set(to, field.get(from));
            }
        }
    }

    /** When it runs, it gives the MvcResult, or throws what the controller threw. */
    Expr call(Plan.Step step) {
        Node callee = step.node.node("callee");
        Expr driver = plan.variable(callee.text("name"), Object.class);
        Expr request = request(step, callee.path().get(0).toString().split(" ", 2), "");
        if (Types.plain(request.source()).length() > LONGEST_REQUEST || request.source().contains("\n")) {
            request = request(step, callee.path().get(0).toString().split(" ", 2), BREAK + "        ");
        }
        Expr sent = request;
        step.isRequest = true;
        plan.mayThrow(Exception.class);
        return new Expr(Object.class, driver.source() + ".perform(" + sent.source() + ")", () -> {
            Object result;
            Contacts.hosting = true;
            try {
                result = ((Sender) driver.run()).send(sent.run());
            } catch (Throwable error) {
                if (!error.getClass().getName().endsWith("ServletException") || error.getCause() == null) throw new Misfit(error.toString());
                throw error.getCause();
            } finally {
                Contacts.hosting = false;
            }
            // A handler of all exceptions makes a reply of an accident too.
            if (Library.send(result, "getResolvedException") instanceof Throwable handled && Run.isAccident(handled)) throw handled;
            return result;
        });
    }

    /** The class that MockMvc wraps an exception in. */
    Class<?> wrapper() {
        return servlet("ServletException");
    }

    private Class<?> servlet(String name) {
        return plan.project.load((plan.project.has("jakarta.servlet." + name) ? "jakarta" : "javax") + ".servlet." + name);
    }

    private Expr request(Plan.Step step, String[] label, String gap) {
        List<Object> keywords = step.node.scalars("keywords");
        List<Node> args = step.node.nodes("args");
        int placeholders = args.size() - keywords.size();
        Matcher template = PLACEHOLDER.matcher(label[1]);
        if (template.results().count() != placeholders) throw new Misfit(label[1] + " needs a value for each placeholder");
        List<Expr> url = new ArrayList<>(List.of(Library.text(template.replaceAll("{$1}"))));
        for (Node value : args.subList(0, placeholders)) {
            if (text(value).isBlank()) throw new Misfit("a placeholder needs a value");
            url.add(plan.values.fit(value, Object.class, List.of()));
        }
        Class<?> builders = plan.project.load(MOCK_MVC + "request.MockMvcRequestBuilders");
        Expr request = Library.imported(builders, label[0].toLowerCase(Locale.ROOT), url.toArray(Expr[]::new));
        for (int at = 0; at < keywords.size(); at++) {
            Node group = args.get(placeholders + at);
            if (keywords.get(at).equals("body")) {
                request = Library.then(request, gap, "contentType", Library.constant(plan.project.load("org.springframework.http.MediaType"), "APPLICATION_JSON"));
                request = Library.then(request, gap, "content", json(group, BREAK + "                "));
                continue;
            }
            if (!group.is("Record")) throw new Misfit(keywords.get(at) + " must be a record");
            for (Map.Entry<String, Node> field : group.fields().entrySet()) {
                List<String> words = new ArrayList<>(List.of(field.getKey()));
                (field.getValue().is("ListOf") ? field.getValue().nodes("items") : List.of(field.getValue())).forEach(one -> words.add(text(one)));
                if (words.size() == 1) continue;
                request = keywords.get(at).equals("cookies") ? Library.then(request, gap, "cookie", Library.built(servlet("http.Cookie"), texts(words)))
                        : Library.then(request, gap, keywords.get(at).equals("headers") ? "header" : "param", texts(words));
            }
        }
        return request;
    }

    static Expr[] texts(List<String> words) {
        return words.stream().map(Library::text).toArray(Expr[]::new);
    }

    private static String text(Node value) {
        if (!value.is("Lit")) throw new Misfit("a request holds only plain values");
        return value.scalar() instanceof Double real ? BigDecimal.valueOf(real).toPlainString() : Objects.toString(value.scalar(), "");
    }

    /** As a text block, where the project's release has them. `margin` starts each of its lines. */
    Expr json(Node value, String margin) {
        String line = Worker.JSON.toJson(data(value));
        String release = plan.project.manifest.release();
        if (!line.contains("\"") || !line.matches("[ -~]*") || (!release.isEmpty() && Integer.parseInt(release) < 15)) return Library.text(line);
        String block = Worker.JSON.newBuilder().setPrettyPrinting().create().toJson(data(value));
        if (line.length() <= LONGEST_JSON) block = block.replaceAll(",\n *", ", ").replaceAll("\n *", "");
        return new Expr(String.class, "\"\"\"" + margin + block.replace("\\", "\\\\").replace("\n", margin) + margin + "\"\"\"", () -> line);
    }

    static JsonElement data(Node value) {
        if (value.is("Lit")) return value.json().get("value");
        if (value.is("ListOf")) {
            JsonArray array = new JsonArray();
            value.nodes("items").forEach(item -> array.add(data(item)));
            return array;
        }
        if (!value.is("Record")) throw new Misfit("a request holds only plain values");
        JsonObject object = new JsonObject();
        value.fields().forEach((key, field) -> object.add(key, data(field)));
        return object;
    }
}
