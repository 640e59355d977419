package jstc;

import java.lang.reflect.Method;
import java.util.*;
import java.util.stream.Stream;

/** Runs one case, and says how it went in the words of languages/wire.py. */
final class Run {
    private static final int MAX_HINTS = 24;
    private static final int RUN_COST = 250; // rough microseconds, the same on every run
    private static final int FILES_COST = 700;
    private static final int COMPILE_COST = 60_000;
    private static final List<Class<?>> SLIPS = List.of(
            NullPointerException.class, ClassCastException.class, IndexOutOfBoundsException.class, ArrayStoreException.class,
            NegativeArraySizeException.class, ArithmeticException.class, Error.class, Misfit.class);

    final Map<String, Object> reply = new HashMap<>(Map.of("status", "ok", "error", ""));
    long steps;
    private final Project project;
    private final Node testCase;
    private final Plan plan;
    private final Set<Integer> broken = new TreeSet<>();
    private final Set<List<String>> contacts = new LinkedHashSet<>();
    private final List<Plan.Step> ran = new ArrayList<>();
    private final List<Map<String, Object>> hints = new ArrayList<>();

    Run(Project project, Snippets snippets, Node testCase) {
        this.project = project;
        this.testCase = testCase;
        plan = new Plan(project, snippets, testCase);
    }

    boolean isOk() {
        return reply.get("status").equals("ok");
    }

    /** Takes on the failures and the cost of another run of the same case. */
    void add(Run other) {
        broken.addAll(other.broken);
        contacts.addAll(other.contacts);
        reply.put("cost", (Long) reply.get("cost") + 2 * (Long) other.reply.get("cost"));
        if (isOk() || (!other.isOk() && other.broken.isEmpty())) end((String) other.reply.get("status"), (String) other.reply.get("error"));
        // Without broken checks to drop, the whole case counts as unstable.
        if (!other.isOk() && other.broken.isEmpty()) reply.remove("broken");
    }

    private void end(String status, String error) {
        reply.put("status", status);
        reply.put("error", error);
    }

    Run run(int variation, long limit, boolean describe, boolean observe) throws Exception {
        int compilations = plan.snippets.compilations();
        Guard.begin(variation);
        Probes.OWN_ERRORS.clear();
        Probes.COMPARED.clear();
        Probes.ONE_WAY.clear();
        Probes.begin(limit);
        Probes.tracing = !observe && Probes.mutant < 0;
        try {
            plan.make();
            execute();
        } catch (Misfit misfit) {
            end("accident", misfit.getMessage());
            if (misfit.place != null) hints.add(Map.of("kind", "needed", "place", misfit.place, "type", misfit.wanted, "constants", List.of()));
        } catch (RuntimeException | LinkageError unusable) {
            end("accident", text(unusable));
        }
        steps = Probes.steps;
        reply.put("hits", Probes.ids(Probes.hits));
        reply.put("infected", Probes.ids(Probes.infected));
        if (Probes.tracing) noteHints();
        reply.put("comparisons", List.copyOf(Probes.ONE_WAY.values()));
        if (Probes.last >= 0) reply.put("end", endingGoal());
        Probes.tracing = false;
        if (steps > limit) end("timeout", "it runs too long");
        Probes.begin(Math.max(limit, Worker.STEP_LIMIT)); // what looking at the results runs is not coverage
        plan.current = new Plan.Step(null, 0);
        try {
            if (isOk() && !Contacts.refused) check(observe);
            if (Contacts.refused) end("unsafe", "");
            reply.put("results", ran.stream().map(step -> result(step, describe, observe)).toList());
            reply.put("hints", hints);
            if (Guard.hasDrawn) reply.put("uses", List.of("chance"));
            contacts.addAll(Contacts.take());
            reply.put("contacts", contacts);
            reply.put("cost", RUN_COST + (steps + Probes.steps) / 40 + (Guard.usesFiles() ? FILES_COST : 0) + (observe ? 4 * RUN_COST : 0)
                    + ran.stream().filter(step -> step.isRequest).count() * Requests.COST + (plan.snippets.compilations() - compilations) * COMPILE_COST);
        } finally {
            Guard.cleanUp();
        }
        return this;
    }

    /** The innermost statement of the project that the error came through, or else the last goal passed. */
    private int endingGoal() {
        Throwable error = ran.isEmpty() ? null : ran.get(ran.size() - 1).error;
        Stream<StackTraceElement> frames = error == null ? Stream.of() : Stream.of(error.getStackTrace());
        return frames.map(project.instrumenter::statementAt).filter(Objects::nonNull).findFirst().orElse(Probes.last);
    }

    private void execute() {
        boolean isOpaque = plan.steps.stream().anyMatch(step -> step.node.is("Source"));
        if (isOpaque && plan.steps.size() > 1) throw new Misfit("code that is not understood must be a whole test");
        for (Plan.Step step : plan.steps) {
            Expr.Action action = isOpaque ? plan.snippets.test(step.node.text("code")) : step.expr == null ? () -> null : step.expr.action();
            ran.add(step);
            try {
                step.value = action.run();
                if (Setters.fills(step) && step.value != null) step.filled = Setters.fields(step.value);
            } catch (Throwable error) {
                step.error = error;
                if (!isExpected(step)) {
                    if (error instanceof OutOfMemoryError) reply.put("spoiled", true);
                    if (error instanceof LinkageError) reply.put("unloadable", Probes.staticsTouched = true);
                    if (error instanceof OutOfMemoryError) end("crashed", "it uses too much memory");
                    else if (isOpaque && error instanceof AssertionError) end("failed", text(error));
                    else if (isAccident(error) || (!step.node.is("Call") && !isOpaque)) end("accident", text(error));
                    else if (isOpaque || !plan.checks.isEmpty()) end("failed", text(error));
                    return;
                }
            }
        }
    }

    private boolean isExpected(Plan.Step step) {
        return plan.checks.stream().anyMatch(check ->
                check.text("op").equals("throws") && check.node("subject").text("name").equals(step.node.text("name")));
    }

    static boolean isAccident(Throwable error) {
        StackTraceElement[] trace = error.getStackTrace();
        boolean isRequirement = trace.length > 0 && trace[0].getClassName().equals("java.util.Objects") && error.getMessage() != null;
        return !Probes.OWN_ERRORS.contains(error) && !isRequirement && SLIPS.stream().anyMatch(type -> type.isInstance(error));
    }

    private void check(boolean observe) throws Exception {
        Checks checks = new Checks(plan);
        for (int at = 0; at < plan.checks.size(); at++) {
            if (!checks.holds(plan.checks.get(at))) broken.add(at);
        }
        reply.put("broken", broken);
        if (!broken.isEmpty()) end("failed", "");
        if (observe) reply.put("snapshot", new Camera(plan).snapshot(ran).json());
    }

    private void noteHints() {
        hints.addAll(plan.mocks.hints(!isOk()));
        Set<Object> scalars = new HashSet<>();
        testCase.walk(node -> {
            if (node.is("Lit") && node.scalar() != null) scalars.add(node.scalar());
        });
        for (List<Object> pair : Probes.COMPARED) {
            List<Object> constants = pair;
            if (pair.get(0) instanceof Integer a && pair.get(1) instanceof Integer b && !scalars.contains((long) a)) {
                if (a < '\t' || b < '\t' || a > '~' || b > '~') continue;
                constants = List.of(Character.toString(a), Character.toString(b));
            }
            boolean isInput = !(constants.get(0) instanceof String part) || scalars.contains(part)
                    || (!part.isEmpty() && scalars.stream().anyMatch(one -> one instanceof String text && text.contains(part)));
            if (isInput && hints.size() < MAX_HINTS && Camera.isPortable(constants.toString())) {
                hints.add(Map.of("kind", "compared", "constants", constants));
            }
        }
    }

    private static String text(Throwable error) {
        String message = error.getMessage() == null ? "" : ": " + error.getMessage();
        String text = error instanceof Misfit ? error.getMessage() : error.getClass().getSimpleName() + message;
        return text.substring(0, Math.min(text.length(), 300));
    }

    private Map<String, Object> result(Plan.Step step, boolean describe, boolean observe) {
        Map<String, Object> result = new HashMap<>(Map.of("how", step.error == null ? "returned" : "threw", "type", "", "text", ""));
        if (step.error != null) result.put("text", text(step.error));
        if (step.expr == null) return result;
        if (step.isRequest) {
            result.putAll(Map.of("type", "reply", "status", step.error == null ? Responses.status(step.value) : 0));
            return result;
        }
        Class<?> type = Types.raw(step.expr.type());
        result.put("type", step.value == null && type != void.class ? "null" : Types.word(type));
        if (observe && step.error == null && type != void.class) result.put("text", shown(step.value));
        if (!describe) return result;
        if (step.target != null && callee(step) >= 0) result.put("callee", callee(step));
        boolean hasMembers = step.value != null && step.mock == null && !type.isArray();
        result.put("members", hasMembers ? members(step, type, step.value.getClass()) : List.of());
        result.putAll(Map.of("traits", List.of(), "resolvedMembers", List.of()));
        return result;
    }

    private static String shown(Object value) {
        if (value instanceof String text) return Expr.quoted(text.substring(0, Math.min(text.length(), 300)), '"');
        boolean isPlain = value == null || value instanceof Boolean || value instanceof Character || value instanceof Number;
        return isPlain ? String.valueOf(value) : value instanceof Enum<?> constant ? constant.name() : value.getClass().getSimpleName();
    }

    private int callee(Plan.Step step) {
        if (step.receiver != null && step.target instanceof Method method) {
            Node callee = step.node.node("callee");
            Object self = callee.is("Ref") && callee.path().size() == 1 ? plan.step(callee.text("name")).value : null;
            if (self != null) return project.entry(overriding(method, self.getClass()));
        }
        return project.entry(step.target);
    }

    private static Method overriding(Method method, Class<?> actual) {
        if (actual == method.getDeclaringClass()) return method;
        return Types.methods(actual).stream()
                .filter(one -> one.getName().equals(method.getName()) && Arrays.equals(one.getParameterTypes(), method.getParameterTypes()))
                .findFirst().orElse(method);
    }

    /** Pairs of a name and the goal of entering it. Lazy results offer the methods that make them do their work. */
    private List<List<Object>> members(Plan.Step step, Class<?> type, Class<?> actual) {
        List<List<Object>> members = new ArrayList<>();
        if (type == Stream.class) members.add(member("toArray", null));
        if (type == Iterator.class) members.addAll(List.of(member("hasNext", null), member("next", null)));
        if (!Project.owns(actual) && !Project.owns(type)) return members;
        for (Method method : Types.methods(type)) {
            int entry = Types.isStatic(method) ? -1 : project.entry(overriding(method, actual));
            boolean isAccessor = step.filled != null && step.filled.containsKey(Setters.fieldOf(method.getName())); // keywords and snapshots see to those
            if (entry >= 0 && !isAccessor) members.add(member(method.getName(), entry));
        }
        return members;
    }

    private static List<Object> member(String name, Integer entry) {
        return Arrays.asList(List.of(name), entry);
    }
}
