package jstc;

import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.*;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;

/** A case with its static types worked out. Making one runs nothing of the project. */
final class Plan {
    /** One statement. A Let of a literal gets its type from its first use. */
    static final class Step {
        final Node node;
        final int position;
        final List<String> setUp = new ArrayList<>(); // declarations that its values need
        final List<UnaryOperator<String>> followUps = new ArrayList<>(); // each writes a statement on its variable, such as a setter's call
        Expr expr;
        String variable;
        Executable target;
        Expr receiver;
        Mock mock;
        boolean isRequest;
        Object value;
        Throwable error;
        Map<String, Object> filled; // the fields of an object that setters or a builder made, as they left them

        Step(Node node, int position) {
            this.node = node;
            this.position = position;
        }
    }

    /** JUnit 4 has had assertThrows since 4.13. */
    enum Dialect { JUPITER, JUNIT_4, OLD_JUNIT_4 }

    final Project project;
    final Snippets snippets;
    final List<Step> steps = new ArrayList<>();
    final List<Node> checks;
    final Values values = new Values(this);
    final Members members = new Members(this);
    final Mocks mocks = new Mocks(this);
    final Verifications verifications = new Verifications(this);
    final Requests requests = new Requests(this);
    final Responses responses = new Responses(this);
    final Map<String, Integer> uses = new HashMap<>();
    final Set<Integer> unnamed = new HashSet<>(); // the positions of steps that are links of a chain
    Dialect dialect = Dialect.JUPITER;
    Step current;
    boolean trying; // an overload is being tried, which must leave no trace
    String home; // the package that the test must be in
    String thrown = ""; // what the test's method must declare
    private final Map<String, Step> named = new HashMap<>();
    private final Set<String> taken = new HashSet<>(Set.of("tempDir", "invocation"));

    Plan(Project project, Snippets snippets, Node testCase) {
        this.project = project;
        this.snippets = snippets;
        checks = testCase.nodes("checks");
        testCase.walk(node -> {
            if (node.is("Ref")) uses.merge(node.text("name"), 1, Integer::sum);
        });
        for (Node statement : testCase.nodes("statements")) steps.add(new Step(statement, steps.size()));
    }

    Plan in(Dialect chosen) {
        dialect = chosen;
        return this;
    }

    Plan make() {
        for (Step step : steps) {
            current = step;
            if (step.node.is("Call")) declare(step, members.call(step));
            if (Requests.isDriver(step) || (step.node.is("Let") && step.node.node("value").kind().matches("Ref|Export"))) settle(step, Object.class);
            if (!step.node.text("name").isEmpty()) named.put(step.node.text("name"), step);
        }
        for (Step step : steps) {
            if (step.node.is("Let") && step.expr == null && !isFunction(step) && !isDouble(step)) settle(step, Object.class);
        }
        return this;
    }

    Step step(String name) {
        Step step = named.get(name);
        if (step == null) throw new Misfit(name + " is not defined");
        return step;
    }

    /** A function is written where it is used: as a lambda, or as a stub. */
    static boolean isFunction(Step step) {
        return step.node.is("Let") && step.node.node("value").text("kind").equals("spy");
    }

    /** Only its use says what it stands for. */
    private static boolean isDouble(Step step) {
        return step.node.node("value").text("kind").equals("double");
    }

    Expr variable(String name, Type wanted) {
        Step step = step(name);
        if (step.expr == null) {
            if (trying) return values.fit(step.node.node("value"), wanted, List.of(step.position, 0));
            settle(step, wanted);
        }
        if (step.expr.type() == void.class || step.isRequest) throw new Misfit(name + " has no value");
        return new Expr(step.expr.type(), step.variable, () -> step.value);
    }

    private void settle(Step step, Type wanted) {
        Step user = current;
        current = step;
        Node value = step.node.node("value");
        Expr expr = values.fit(value, Values.behindPrinter(value, wanted), List.of(step.position, 0));
        declare(step, expr.type() == null ? new Expr(wanted, expr.source(), expr.action()) : expr);
        current = user;
    }

    private void declare(Step step, Expr expr) {
        step.expr = expr;
        step.mock = mocks.named(expr.source());
        String name = step.node.text("name");
        if (step.mock != null) step.variable = expr.source();
        else if (unnamed.contains(step.position) || step.isRequest) step.variable = name;
        else if (!name.matches("v\\d+") && SourceVersion.isName(name)) step.variable = fresh(name);
        else if (uses.containsKey(name) || step.node.is("Let") || !step.followUps.isEmpty()) step.variable = fresh(noun(expr.type(), step.target));
        else step.variable = name;
    }

    static String noun(Type type, Executable maker) {
        String word = Types.word(type).replaceAll(".*\\.", "");
        String getter = maker == null ? "" : maker.getName();
        if (getter.matches("get[A-Z]\\w*")) word = getter.substring(3);
        else if (Character.isLowerCase(word.charAt(0)) || word.matches("Object|Character")) return maker != null ? "result" : word.equals("array") ? "items" : "value";
        return decapitalised(word);
    }

    static String decapitalised(String word) {
        int capitals = word.replaceAll("[^A-Z].*", "").length();
        int lowered = capitals > 1 && capitals < word.length() ? capitals - 1 : capitals;
        return word.substring(0, lowered).toLowerCase(Locale.ROOT) + word.substring(lowered);
    }

    String fresh(String base) {
        if (trying) return base;
        String name = SourceVersion.isName(base) ? base : base + "Value";
        for (int number = 2; !taken.add(name); number++) name = base + number;
        return name;
    }

    void setUp(String line) {
        if (!trying) current.setUp.add(line);
    }

    /** Notes that the test names this class, and gives its source. */
    String naming(Type type) {
        Class<?> raw = Types.raw(type);
        while (raw.isArray()) raw = raw.getComponentType();
        if (!Types.isNameable(raw)) throw new Misfit(raw.getName() + " is private");
        for (Class<?> at = raw; at != null; at = at.getEnclosingClass()) {
            if (!Modifier.isPublic(at.getModifiers())) livesWith(at);
        }
        return Types.source(type);
    }

    void using(Member member) {
        if (!Modifier.isPublic(member.getModifiers())) livesWith(member.getDeclaringClass());
        if (member instanceof Executable called) Stream.of(called.getExceptionTypes()).forEach(this::mayThrow);
    }

    void mayThrow(Class<?> type) {
        if (trying || RuntimeException.class.isAssignableFrom(type) || Error.class.isAssignableFrom(type)) return;
        thrown = Exception.class.isAssignableFrom(type) && !thrown.equals("Throwable") ? "Exception" : "Throwable";
    }

    private void livesWith(Class<?> type) {
        if (!Project.owns(type) || (home != null && !home.equals(type.getPackageName()))) {
            throw new Misfit(type.getName() + " is not visible from the test's package");
        }
        if (!trying) home = type.getPackageName();
    }

    static List<Integer> inside(List<Integer> place, int step) {
        List<Integer> inner = new ArrayList<>(place);
        inner.add(step);
        return inner;
    }
}
