package jstc;

import java.lang.reflect.Type;
import java.util.List;

/**
 * One expression, both as source and as something to run, so that a saved test does what the worker did.
 * `type` is null for `null` and for lambdas. `cost` says how far the value had to be bent to fit.
 */
record Expr(Type type, String source, Action action, int cost) {
    interface Action {
        Object run() throws Throwable;
    }

    Expr(Type type, String source, Action action) {
        this(type, source, action, 0);
    }

    Object run() throws Throwable {
        return action.run();
    }

    static Object[] run(List<Expr> all) throws Throwable {
        Object[] values = new Object[all.size()];
        for (int at = 0; at < values.length; at++) values[at] = all.get(at).run();
        return values;
    }

    Expr costing(int more) {
        return new Expr(type, source, action, cost + more);
    }

    static String quoted(String text, char quote) {
        StringBuilder out = new StringBuilder().append(quote);
        for (char c : text.toCharArray()) {
            int escape = "\n\r\t\\".indexOf(c);
            if (escape >= 0) out.append('\\').append("nrt\\".charAt(escape));
            else if (c == quote) out.append('\\').append(c);
            else out.append(c < ' ' || c > '~' ? String.format("\\u%04x", (int) c) : c);
        }
        return out.append(quote).toString();
    }
}
