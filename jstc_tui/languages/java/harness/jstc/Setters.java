package jstc;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.*;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Java has no named arguments, so a call's keywords stand for the setters of the builder or the bean that it gives.
 * Where a bean has no setter, they stand for a collection that it hands out, or for a field that a container injects.
 */
final class Setters {
    private interface Effect {
        Object on(Object target) throws Throwable;
    }

    /** `source` writes it, given what it is done to. */
    private record Setting(UnaryOperator<String> source, Effect effect) {}

    // A call has one of these as its overload.
    static final String BUILDER = "builder";
    static final String BEAN = "setters";
    private static final String TEST_UTILS = "org.springframework.test.util.ReflectionTestUtils";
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
        int first = args.size() - keywords.size();
        for (int at = first; at < args.size(); at++) add(keywords.get(at - first).toString(), args.get(at), List.of(step.position, at + 1));
    }

    /** `start` is the call without its keywords. */
    static Expr applied(Plan plan, Plan.Step step, Expr start) {
        Setters setters = new Setters(plan, step, start);
        if (step.node.text("overload").equals(BUILDER)) return setters.built();
        return setters.settings.isEmpty() ? start : setters.filled();
    }

    static boolean fills(Plan.Step step) {
        return step.node.text("overload").matches(BUILDER + "|" + BEAN);
    }

    /** By their names in lower case. Collections are copied, so that a later change to one shows. */
    static Map<String, Object> fields(Object bean) {
        Map<String, Object> fields = new HashMap<>();
        for (Class<?> owner = bean.getClass(); Project.owns(owner); owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (Types.isStatic(field) || !field.trySetAccessible()) continue;
                try {
                    Object value = field.get(bean);
                    fields.put(field.getName().toLowerCase(Locale.ROOT), value instanceof Collection<?> items ? new ArrayList<>(items) : value);
                } catch (IllegalAccessException closed) {
                    throw new Misfit(closed.toString());
                }
            }
        }
        return fields;
    }

    /** The key among `fields` of the one that a getter or a setter of this name stands for. */
    static String fieldOf(String accessor) {
        return accessor.replaceFirst("^(get|is|set)(?=[A-Z])", "").toLowerCase(Locale.ROOT);
    }

    static boolean builds(Method method) {
        return method.getName().equals("build") && method.getParameterCount() == 0 && !Types.isStatic(method);
    }

    static String property(Method setter) {
        return property(setter.getName(), "set");
    }

    private static String property(String name, String verb) {
        String property = name.matches(verb + "[A-Z].*") ? Plan.decapitalised(name.substring(verb.length())) : name;
        return javax.lang.model.SourceVersion.isName(property) ? property : name;
    }

    private Method method(String keyword, String verb, int parameters) {
        return Types.methods(Types.raw(start.type())).stream()
                .filter(one -> one.getParameterCount() == parameters && !Types.isStatic(one) && property(one.getName(), verb).equals(keyword))
                .findFirst().orElse(null);
    }

    private void add(String keyword, Node value, List<Integer> place) {
        Method setter = method(keyword, "set", 1);
        Method getter = method(keyword, "get", 0);
        Field field = Types.lineage(Types.raw(start.type())).stream().flatMap(owner -> Stream.of(owner.getDeclaredFields()))
                .filter(one -> one.getName().equals(keyword) && !Types.isStatic(one)).findFirst().orElse(null);
        if (setter != null) set(setter, value, place);
        else if (getter != null && Collection.class.isAssignableFrom(getter.getReturnType())) fill(getter, value, place);
        else if (field != null) inject(field, value, place);
        else throw new Misfit(Types.name(Types.raw(start.type())) + " has no setter for " + keyword);
    }

    private void set(Method setter, Node given, List<Integer> place) {
        plan.using(setter);
        Expr value = plan.values.fit(given, Types.seen(setter.getGenericParameterTypes()[0], start.type()), place);
        settings.add(new Setting(target -> target + "." + setter.getName() + "(" + value.source() + ")", target -> Members.invoke(setter, target, value.run())));
    }

    private void fill(Method getter, Node given, List<Integer> place) {
        plan.using(getter);
        Type element = Types.argument(Types.seen(getter.getGenericReturnType(), start.type()), 0);
        if (!given.is("ListOf")) adding(getter, "addAll", plan.values.fit(given, new Types.Generic(List.class, List.of(element)), place));
        for (int at = 0; given.is("ListOf") && at < given.nodes("items").size(); at++) {
            adding(getter, "add", plan.values.fit(given.nodes("items").get(at), element, Plan.inside(place, at)));
        }
    }

    private void adding(Method getter, String adder, Expr value) {
        if (value.type() == null) throw new Misfit("a bean's collection holds no null");
        settings.add(new Setting(target -> target + "." + getter.getName() + "()." + adder + "(" + value.source() + ")", target ->
                Members.invoke(Collection.class.getMethod(adder, adder.equals("add") ? Object.class : Collection.class), Members.invoke(getter, target), value.run())));
    }

    private void inject(Field field, Node given, List<Integer> place) {
        Expr value = plan.values.fit(given, Types.seen(field.getGenericType(), start.type()), place);
        String name = Expr.quoted(field.getName(), '"');
        UnaryOperator<String> source;
        if (Types.isUsable(field) && field.getDeclaringClass().getPackageName().equals(Types.raw(start.type()).getPackageName())) {
            plan.using(field);
            source = target -> target + "." + field.getName() + " = " + value.source();
        } else if (plan.project.has(TEST_UTILS)) {
            source = target -> Types.source(plan.project.load(TEST_UTILS)) + ".setField(" + target + ", " + name + ", " + value.source() + ")";
        } else {
            plan.mayThrow(ReflectiveOperationException.class);
            String variable = plan.fresh(field.getName() + "Field");
            String opening = Types.source(Field.class) + " " + variable + " = " + plan.naming(field.getDeclaringClass()) + ".class.getDeclaredField(" + name + ");\n";
            source = target -> opening + variable + ".setAccessible(true);\n" + variable + ".set(" + target + ", " + value.source() + ")";
        }
        settings.add(new Setting(source, target -> {
            field.setAccessible(true);
            field.set(target, value.run());
            return target;
        }));
    }

    private Expr built() {
        Method build = Types.methods(Types.raw(start.type())).stream().filter(Setters::builds).findFirst()
                .orElseThrow(() -> new Misfit(Types.name(Types.raw(start.type())) + " is no builder"));
        List<String> links = new ArrayList<>(settings.stream().map(setting -> setting.source().apply("")).toList());
        links.add(".build()");
        boolean isLong = Types.plain(start.source() + String.join("", links)).length() > LONGEST_LINE;
        String source = links.stream().map(link -> isLong ? "\n        " + link : link).collect(Collectors.joining("", start.source(), ""));
        return new Expr(build.getReturnType(), source, () -> {
            Object builder = start.run();
            for (Setting setting : settings) builder = setting.effect().on(builder);
            return Members.invoke(build, builder);
        });
    }

    private Expr filled() {
        settings.forEach(setting -> step.followUps.add(setting.source()));
        return new Expr(start.type(), start.source(), () -> {
            Object bean = start.run();
            for (Setting setting : settings) setting.effect().on(bean);
            return bean;
        });
    }
}
