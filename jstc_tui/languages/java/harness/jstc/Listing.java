package jstc;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A plan as the body of a test method. `home` is the package that it must be in, and `thrown` what it declares. */
record Listing(List<String> lines, String home, String thrown) {
    private static final int LONGEST_CHAIN = 100;

    /** A first draft shows which results need no variable, so that they take no name from the others. */
    static Listing of(Supplier<Plan> plans) {
        Plan draft = plans.get().make();
        Set<Integer> links = new HashSet<>();
        of(draft, (step, source) -> continues(draft, step, source) && links.add(step.position));
        Plan plan = plans.get();
        plan.unnamed.addAll(links);
        return of(plan.make(), (step, source) -> links.contains(step.position));
    }

    private static Listing of(Plan plan, BiPredicate<Plan.Step, String> isLink) {
        Checks checks = new Checks(plan);
        List<String> lines = new ArrayList<>();
        Plan.Step chained = null; // a call whose result is only the next call's receiver
        for (Plan.Step step : plan.steps) {
            lines.addAll(step.setUp);
            if (step.node.is("Source")) lines.add(step.node.text("code"));
            if (step.node.is("Source")) plan.mayThrow(Exception.class);
            if (step.expr == null || step.mock != null) continue;
            String source = step.expr.source();
            if (chained != null) source = lines.remove(lines.size() - 1) + source.substring(chained.variable.length());
            chained = isLink.test(step, source) ? step : null;
            Node around = around(plan, step);
            if (chained != null) lines.add(source);
            else if (step.isRequest) lines.addAll(List.of("", around != null ? checks.assertion(around).source() : source + expectations(plan, checks, step) + ";"));
            else if (around != null) lines.add(checks.assertion(around).source());
            else if (step.node.is("Call") && !isNeeded(plan, step)) lines.add(source + ";");
            else lines.add(plan.naming(step.expr.type()) + " " + step.variable + " = " + source + ";");
            if (around == null) step.followUps.forEach(statement -> lines.add(statement.apply(step.variable) + ";"));
        }
        plan.current = new Plan.Step(null, plan.steps.size());
        List<String> assertions = assertions(plan, checks);
        if (!assertions.isEmpty() && lines.size() > 1) lines.add("");
        lines.addAll(plan.current.setUp);
        lines.addAll(assertions);
        return new Listing(lines, plan.home, plan.thrown);
    }

    /** Of results first, and then of what mocks recorded, which needs its captors to be filled. */
    private static List<String> assertions(Plan plan, Checks checks) {
        List<String> assertions = new ArrayList<>();
        List<String> ofMocks = new ArrayList<>();
        for (Node check : plan.checks) {
            Node subject = check.node("subject");
            if (Checks.wrapsCall(check) || (subject.is("Ref") && plan.step(subject.text("name")).isRequest)) continue;
            (plan.verifications.recorder(subject) == null ? assertions : ofMocks).add(checks.assertion(check).source());
        }
        assertions.addAll(plan.verifications.lines());
        assertions.addAll(ofMocks);
        assertions.removeIf(String::isEmpty);
        return assertions;
    }

    private static String expectations(Plan plan, Checks checks, Plan.Step request) {
        return plan.checks.stream().filter(check -> check.node("subject").text("name").equals(request.node.text("name")))
                .map(check -> checks.assertion(check).source()).collect(Collectors.joining());
    }

    private static boolean isNeeded(Plan plan, Plan.Step step) {
        boolean feedsCode = plan.steps.get(plan.steps.size() - 1).node.is("Source");
        return step.expr.type() != void.class && (feedsCode || !step.followUps.isEmpty() || plan.uses.containsKey(step.node.text("name")));
    }

    private static Node around(Plan plan, Plan.Step step) {
        return plan.checks.stream()
                .filter(check -> Checks.wrapsCall(check) && check.node("subject").text("name").equals(step.node.text("name")))
                .findFirst().orElse(null);
    }

    /** Builders and constants read best in chains. The last call stays apart, since the test is about it. */
    private static boolean continues(Plan plan, Plan.Step step, String source) {
        boolean isConstant = step.node.is("Let") && step.node.node("value").is("Export");
        if (step.position + (isConstant ? 1 : 2) >= plan.steps.size() || !(isConstant || step.node.is("Call"))) return false;
        Plan.Step next = plan.steps.get(step.position + 1);
        return next.receiver != null && next.receiver.source().equals(step.variable) && next.setUp.isEmpty() && step.followUps.isEmpty()
                && plan.uses.getOrDefault(step.node.text("name"), 0) == 1 && around(plan, next) == null
                && step.expr.type() instanceof Class && Types.plain(source + next.expr.source()).length() < LONGEST_CHAIN;
    }
}
