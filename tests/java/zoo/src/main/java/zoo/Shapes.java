package zoo;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One method for each kind of signature and of misbehaviour. */
public final class Shapes {
    public enum Size { SMALL, LARGE }

    public abstract static class Scale {
        public abstract int weigh(String item);
    }

    private static int tickets;

    private Shapes() {}

    /**
     * <pre>
     * Shapes.kind(1) = "int"
     * </pre>
     */
    public static String kind(int value) { return "int"; }

    public static String kind(long value) { return "long"; }

    public static String kind(String value) { return "text"; }

    public static String kind(Reader value) { return "reader"; }

    public static String kind(Object value) { return "object"; }

    public static int sum(int... numbers) {
        int total = 0;
        for (int number : numbers) total += number;
        return total;
    }

    public static Map<String, Integer> stock() { return new java.util.TreeMap<>(Map.of("tea", 2, "jam", 5)); }

    public static List<String> keep(List<String> words, Predicate<String> test) {
        List<String> kept = new ArrayList<>(words);
        kept.removeIf(test.negate());
        return kept;
    }

    public static int count(Map<String, Integer> stock) { return stock.size(); }

    public static Size size(int grams) {
        if (grams < 0) {
            throw new IllegalArgumentException("negative weight");
        }
        return grams > 750 ? Size.LARGE : Size.SMALL;
    }

    public static int twice(Scale scale) { return 2 * scale.weigh("box"); }

    public static void greet(Appendable out, char mark) throws IOException { out.append("hi").append(mark); }

    public static void save(Path file) throws IOException { Files.writeString(file, "saved"); }

    public static void saveAs(String name) throws IOException { save(Path.of(name)); }

    public static int length(String text) { return text.length(); }

    public static int ticket() { return ++tickets; }

    public static int year() { return LocalDate.now().getYear(); }

    public static void spin() { while (tickets >= 0) tickets = 0; }

    public static void quit() { System.exit(3); }

    public static void launch() throws IOException { new ProcessBuilder("true").start(); }

    public static int hoard() { return new long[1 << 30].length; }
}
