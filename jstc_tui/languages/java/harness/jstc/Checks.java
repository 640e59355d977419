package jstc;

import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes a check into an assertion: an expression whose source is a statement, and whose value is whether it holds. */
final class Checks {
    private final Plan plan;

    Checks(Plan plan) {
        this.plan = plan;
    }

    /** Whether the check is written around its call, rather than after all of them. */
    static boolean wrapsCall(Node check) {
        boolean isVoid = check.text("op").equals("type") && "undefined".equals(check.node("expected").scalar());
        return check.node("subject").is("Ref") && (isVoid || check.text("op").equals("throws"));
    }

    boolean holds(Node check) {
        try {
            return (Boolean) assertion(check).run();
        } catch (Throwable error) {
            return false;
        }
    }

    private static Expr statement(String source, Expr.Action holds) {
        return new Expr(boolean.class, source, holds);
    }

    Expr assertion(Node check) {
        Node subject = check.node("subject");
        Node expected = check.node("expected");
        String op = check.text("op");
        if (wrapsCall(check)) {
            Plan.Step step = plan.step(subject.text("name"));
            if (op.equals("throws")) return thrown(step, expected.is("Record") ? expected.fields() : Map.of());
            String call = step.expr.source();
            return statement(plan.dialect == Plan.Dialect.JUPITER ? "assertDoesNotThrow(() -> " + call + ");" : call + ";", () -> step.error == null);
        }
        if (subject.is("Ref") && plan.step(subject.text("name")).isRequest) return plan.responses.expectation(plan.step(subject.text("name")), check);
        Expr verification = plan.verifications.assertion(check);
        if (verification != null) return verification;
        Expr actual = plan.values.fit(subject, Object.class, List.of());
        Class<?> type = Types.raw(actual.type());
        switch (op) {
            case "equals":
                return equal(expected, actual);
            case "same":
                Expr other = plan.values.fit(expected, Object.class, List.of());
                return statement(called("assertSame", other, actual), () -> other.run() == actual.run());
            case "close":
                double near = ((Number) expected.scalar()).doubleValue();
                double tolerance = Worker.bounds.tolerance();
                double margin = tolerance * Math.max(tolerance, Math.abs(near));
                String number = type.isPrimitive() || type == Double.class ? actual.source() : "((" + Types.source(Number.class) + ") " + actual.source() + ").doubleValue()";
                return statement("assertEquals(" + near + ", " + number + ", 1e" + (int) Math.ceil(Math.log10(margin) - 1e-9) + ");",
                        () -> Math.abs(((Number) actual.run()).doubleValue() - near) <= margin);
            case "length":
                return equal(expected, plan.members.inValue(actual, type.isArray() || type == String.class ? "length" : "size"));
            case "instance":
                String name = (String) expected.scalar();
                if (type.getSimpleName().equals(name)) return statement(called("assertNotNull", actual), () -> actual.run() != null);
                return statement("assertEquals(" + Expr.quoted(name, '"') + ", " + actual.source() + ".getClass().getSimpleName());",
                        () -> actual.run().getClass().getSimpleName().equals(name));
            case "matches":
                String pattern = (String) expected.scalar();
                return statement("assertTrue(" + Types.source(Pattern.class) + ".compile(" + Expr.quoted(pattern, '"') + ").matcher("
                        + actual.source() + (type == String.class ? "" : ".toString()") + ").find());",
                        () -> Pattern.compile(pattern).matcher(actual.run().toString()).find());
            default:
                if (Types.boxed(type) == Boolean.class) return equal(Node.lit(true), actual);
                return statement(called("assertNotNull", actual), () -> actual.run() != null);
        }
    }

    private static String called(String assertion, Expr... arguments) {
        return Arrays.stream(arguments).map(Expr::source).collect(Collectors.joining(", ", assertion + "(", ");"));
    }

    private Expr equal(Node expected, Expr actual) {
        Class<?> type = Types.raw(actual.type());
        if (expected.is("Lit") && expected.scalar() == null) return statement(called("assertNull", actual), () -> actual.run() == null);
        if (expected.is("Lit") && expected.scalar() instanceof Boolean truth && Types.boxed(type) == Boolean.class) {
            return statement(called(truth ? "assertTrue" : "assertFalse", actual), () -> truth.equals(actual.run()));
        }
        Expr wanted = plan.values.fit(expected, expected.kind().matches("Ref|Export") ? Object.class : actual.type(), List.of());
        boolean isArray = type.isArray() && Types.raw(wanted.type()).isArray();
        String source = called(isArray ? "assertArrayEquals" : "assertEquals", compared(Values.asExpected(wanted), actual));
        return statement(source, () -> isArray ? Objects.deepEquals(wanted.run(), actual.run()) : Objects.equals(wanted.run(), actual.run()));
    }

    /** JUnit 4 compares reals only with a margin, and has no overload for a number beside a boxed one. */
    private Expr[] compared(Expr wanted, Expr actual) {
        if (plan.dialect == Plan.Dialect.JUPITER) return new Expr[] {wanted, actual};
        Class<?> type = Types.raw(actual.type());
        Class<?> given = Types.raw(wanted.type());
        if (List.of(double.class, float.class, double[].class, float[].class).contains(type)) {
            return new Expr[] {wanted, actual, new Expr(int.class, "0", null)};
        }
        boolean isMixed = type != given && Types.boxed(type) == Types.boxed(given);
        return isMixed ? new Expr[] {boxed(wanted), boxed(actual)} : new Expr[] {wanted, actual};
    }

    private static Expr boxed(Expr value) {
        Class<?> box = Types.boxed(Types.raw(value.type()));
        return box == Types.raw(value.type()) ? value : new Expr(box, Types.source(box) + ".valueOf(" + value.source() + ")", value.action());
    }

    /** The field `class` names the exception in full. */
    private Expr thrown(Plan.Step step, Map<String, Node> fields) {
        Class<?> type = fields.containsKey("class") ? plan.project.load((String) fields.get("class").scalar()) : Exception.class;
        boolean hasMessage = fields.containsKey("message") && fields.get("message").is("Lit");
        String message = hasMessage ? String.valueOf(fields.get("message").scalar()) : "";
        Expr.Action holds = () -> type.isInstance(step.error) && (!hasMessage || message.equals(step.error.getMessage()));
        String variable = plan.fresh(hasMessage ? "error" : "expected");
        String caught = plan.naming(type) + " " + variable;
        String reading = "assertEquals(" + Expr.quoted(message, '"') + ", " + variable + ".getMessage());";
        if (step.isRequest) {
            String cause = plan.fresh("cause");
            return statement(Types.source(Throwable.class) + " " + cause + " = assertThrows(" + plan.naming(plan.requests.wrapper()) + ".class,"
                    + Requests.BREAK + "() -> " + step.expr.source() + ").getCause();\n\nassertEquals(" + plan.naming(type) + ".class, " + cause + ".getClass());"
                    + (hasMessage ? "\n" + reading.replace(variable + ".getMessage", cause + ".getMessage") : ""), holds);
        }
        if (plan.dialect == Plan.Dialect.OLD_JUNIT_4) {
            if (type.isAssignableFrom(AssertionError.class)) throw new Misfit("catching it would catch the test's own failure");
            return statement("try {\n    " + step.expr.source() + ";\n    fail(\"Expected " + type.getSimpleName() + "\");\n} catch ("
                    + caught + ") {\n" + (hasMessage ? "    " + reading + "\n" : "") + "}", holds);
        }
        String assertion = "assertThrows(" + plan.naming(type) + ".class, () -> " + step.expr.source() + ");";
        return statement(hasMessage ? caught + " = " + assertion + "\n" + reading : assertion, holds);
    }
}
