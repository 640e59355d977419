package jstc;

import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.IDIV;
import static org.objectweb.asm.Opcodes.IMUL;
import static org.objectweb.asm.Opcodes.ISUB;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What instrumented code calls: it counts goals, switches mutants and notes comparisons for search. */
public final class Probes {
    /** A switch: its keys, the goal of each, and the goal of its default. */
    record Table(List<Integer> keys, List<Integer> goals, int otherwise) {}

    static final class TooManySteps extends Error {
        private static final long serialVersionUID = 1;
    }

    private static final int MAX_COMPARISONS = 200;
    private static final int MAX_ONE_WAY = 24;
    static final Map<Integer, Table> TABLES = new HashMap<>();
    static final Set<Throwable> OWN_ERRORS = Collections.newSetFromMap(new IdentityHashMap<>());
    static final Set<List<Object>> COMPARED = new LinkedHashSet<>();
    private static final BitSet MATCHED = new BitSet(); // comparisons that have found their operands equal
    static final Map<Integer, List<Object>> ONE_WAY = new HashMap<>(); // the run's comparisons, as wire.py has them
    private static final BitSet WAYS = new BitSet(); // twice a comparison's goal once it has failed, and one more once it has held
    static int last = -1; // goal passed
    static BitSet hits = new BitSet();
    static BitSet infected = new BitSet();
    static long steps;
    static volatile long limit = Long.MAX_VALUE;
    static long writes;
    static long staticWrites;
    static int mutant = -1;
    static boolean tracing;
    static boolean staticsTouched;
    private static int initialising; // class initialisers run once for many cases, so they count for none
    private static int runs;

    private Probes() {}

    static void begin(long stepLimit) {
        hits = new BitSet();
        infected = new BitSet();
        steps = initialising = 0;
        last = -1;
        limit = stepLimit;
        runs++;
    }

    static List<Integer> ids(BitSet goals) {
        List<Integer> ids = new ArrayList<>();
        for (int id = goals.nextSetBit(0); id >= 0; id = goals.nextSetBit(id + 1)) ids.add(id);
        return ids;
    }

    public static void initialising(int change) {
        initialising += change;
    }

    public static void hit(int id) {
        if (initialising > 0) return;
        hits.set(last = id);
        if (++steps > limit) throw new TooManySteps();
    }

    public static boolean on(int id) {
        if (initialising > 0) return false;
        infected.set(id);
        return id == mutant;
    }

    public static void wrote() {
        if (initialising == 0) writes++;
    }

    public static void wroteStatic() {
        wrote();
        if (initialising == 0) staticWrites++;
    }

    public static void touchedStatic() {
        staticsTouched |= initialising == 0;
    }

    /** Marks an error that the project's authors wrote. */
    public static void own(Object made) {
        if (made instanceof Throwable error && (tracing || OWN_ERRORS.size() < MAX_COMPARISONS)) OWN_ERRORS.add(error);
    }

    /** Goals `id` and `id + 1` are the arms. Mutant `id + 2` negates it, and `id + 3` moves an ordering's boundary. */
    public static boolean compare(int a, int b, int relation, int id) {
        boolean jumps = switch (relation) {
            case 0 -> a == b;
            case 1 -> a != b;
            case 2 -> a < b;
            case 3 -> a >= b;
            case 4 -> a > b;
            default -> a <= b;
        };
        if (tracing && b != 0) noteOperands(id, !jumps, a, b); // against 0, `a` may stand for a boolean or an ordering
        if (a == b) {
            MATCHED.set(id);
            if (relation > 1 && on(id + 3)) jumps = !jumps;
        } else if (tracing && (b != 0 || relation > 1) && (!MATCHED.get(id) || runs % 4 == 0)) {
            note(a, b);
        }
        return branch(jumps, id);
    }

    public static boolean same(Object a, Object b, int relation, int id) {
        return branch((a == b) == (relation == 0), id);
    }

    private static boolean branch(boolean jumps, int id) {
        hit(jumps ? id + 1 : id);
        return jumps != on(id + 2);
    }

    public static void choose(int key, int id) {
        Table table = TABLES.get(id);
        int at = table.keys().indexOf(key);
        hit(at < 0 ? table.otherwise() : table.goals().get(at));
        if (tracing && !table.keys().isEmpty()) note(key, table.keys().get(runs % table.keys().size()));
    }

    public static void compared(Object text, Object other, String method) {
        if (tracing && last >= 0 && method.equals("equals") && text instanceof String a && other instanceof String b) noteOperands(last, a.equals(b), a, b);
        boolean areIds = (text instanceof Integer || text instanceof Long) && other instanceof Number;
        if (tracing && areIds && !text.equals(other)) note(((Number) text).longValue(), ((Number) other).longValue());
        if (!tracing || !(text instanceof String a) || !(other instanceof String b) || a.equals(b)) return;
        note(a, switch (method) {
            case "startsWith" -> b + a;
            case "endsWith" -> a + b;
            case "contains", "indexOf" -> a + b + a;
            default -> b;
        });
        if (method.startsWith("equals")) note(b, a);
    }

    /** Until the comparison has gone both ways. */
    private static void noteOperands(int id, boolean held, Object a, Object b) {
        if ((WAYS.get(2 * id) && WAYS.get(2 * id + 1)) || ONE_WAY.size() >= MAX_ONE_WAY) return;
        WAYS.set(2 * id + (held ? 1 : 0));
        ONE_WAY.put(2 * id + (held ? 1 : 0), List.of(id, held, shown(a), shown(b)));
    }

    private static String shown(Object value) {
        return value instanceof String text ? Expr.quoted(text.substring(0, Math.min(text.length(), 60)), '"') : value.toString();
    }

    private static void note(Object value, Object wanted) {
        if (COMPARED.size() < MAX_COMPARISONS) COMPARED.add(List.of(value, wanted));
    }

    public static int arithmetic(int a, int b, int operation, int id) {
        boolean swapped = on(id);
        return switch (operation) {
            case IADD -> swapped ? a - b : a + b;
            case ISUB -> swapped ? a + b : a - b;
            case IMUL -> swapped ? a / b : a * b;
            case IDIV -> swapped ? a * b : a / b;
            default -> swapped ? a * b : a % b;
        };
    }

    public static int result(int value, int id) {
        return on(id) ? (value == 0 ? 1 : 0) : value;
    }

    public static long result(long value, int id) {
        return on(id) ? value + 1 : value;
    }

    public static double result(double value, int id) {
        return on(id) ? value + 1 : value;
    }

    public static Object result(Object value, int id) {
        return value != null && on(id) ? null : value;
    }
}
