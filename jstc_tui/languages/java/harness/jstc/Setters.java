package jstc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Java has no named arguments, so a call's keywords stand for the setters of the builder or the bean that it gives. */
final class Setters {
    private record Setting(Method method, Expr value) {
        String source() {
            return "." + method.getName() + "(" + value.source() + ")";
        }
    }

    // A call has one of these as its overload.
    static final String BUILDER = "builder";
    static final String BEAN = "setters";
    private static final int LONGEST_LINE = 80;
    private final Plan plan;
    private final Plan.Step step;
    private final Expr start;
    private final List<Setting> settings = new ArrayList<>();

    private Setters(Plan plan, Plan.Step step, Expr start) {
        this.plan = plan;
        this.step = step;
        this.start = start;
        List<Object> keywords = step.node.scalars("keywords");
        List<Node> args = step.node.nodes("args");
        for (int at = args.size() - keywords.size(); at < args.size(); at++) {
            settings.add(setting(keywords.get(settings.size()).toString(), args.get(at), List.of(step.position, at + 1)));
        }
    }

    /** `start` is the call without its keywords. */
    static Expr applied(Plan plan, Plan.Step step, Expr start) {
        Setters setters = new Setters(plan, step, start);
        if (step.node.text("overload").equals(BUILDER)) return setters.built();
        return setters.settings.isEmpty() ? start : setters.filled();
    }

    static boolean builds(Method method) {
        return method.getName().equals("build") && method.getParameterCount() == 0 && !Types.isStatic(method);
    }

    static String property(Method setter) {
        String name = setter.getName();
        String property = name.matches("set[A-Z].*") ? Plan.decapitalised(name.substring(3)) : name;
        return javax.lang.model.SourceVersion.isName(property) ? property : name;
    }

    private Setting setting(String keyword, Node value, List<Integer> place) {
        Method setter = Types.methods(Types.raw(start.type())).stream()
                .filter(one -> one.getParameterCount() == 1 && !Types.isStatic(one) && property(one).equals(keyword)).findFirst()
                .orElseThrow(() -> new Misfit(Types.name(Types.raw(start.type())) + " has no setter for " + keyword));
        plan.using(setter);
        return new Setting(setter, plan.values.fit(value, Types.seen(setter.getGenericParameterTypes()[0], start.type()), place));
    }

    private Expr built() {
        Method build = Types.methods(Types.raw(start.type())).stream().filter(Setters::builds).findFirst()
                .orElseThrow(() -> new Misfit(Types.name(Types.raw(start.type())) + " is no builder"));
        List<String> links = new ArrayList<>(settings.stream().map(Setting::source).toList());
        links.add(".build()");
        boolean isLong = (start.source() + String.join("", links)).replaceAll("`[\\w.]*\\|", "").length() > LONGEST_LINE;
        String source = links.stream().map(link -> isLong ? "\n        " + link : link).collect(Collectors.joining("", start.source(), ""));
        Type type = build.getReturnType();
        return new Expr(type, source, () -> {
            Object builder = start.run();
            for (Setting setting : settings) builder = invoke(setting.method(), builder, setting.value().run());
            return invoke(build, builder);
        });
    }

    private Expr filled() {
        settings.forEach(setting -> step.followUps.add(setting.source()));
        return new Expr(start.type(), start.source(), () -> {
            Object bean = start.run();
            for (Setting setting : settings) invoke(setting.method(), bean, setting.value().run());
            return bean;
        });
    }

    private static Object invoke(Method method, Object self, Object... arguments) throws Throwable {
        try {
            method.trySetAccessible();
            return method.invoke(self, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
