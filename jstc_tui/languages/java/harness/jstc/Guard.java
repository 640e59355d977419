package jstc;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Calendar;
import java.util.Comparator;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.Stream;

/**
 * What guarded code calls. It notes what a saved test must never do, and moves the clock and the random source.
 * The sandbox, not this class, is what protects the machine.
 */
public final class Guard {
    static final class Refused extends Error {
        private static final long serialVersionUID = 1;
    }

    private static final String[] ZONES = {"UTC", "Asia/Kathmandu", "America/Los_Angeles"};
    private static final Path PROJECT = Path.of("").toAbsolutePath();
    private static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"));
    static String fault;
    private static int variation;
    private static Random random = new Random(0);
    private static Path folder;

    private Guard() {}

    static void begin(int chosen) {
        if (chosen != variation) TimeZone.setDefault(TimeZone.getTimeZone(ZONES[chosen % ZONES.length]));
        variation = chosen;
        random = new Random(chosen * 7919L);
        fault = null;
    }

    /** The test's temporary folder, made on first use. */
    static Path folder() throws IOException {
        if (folder == null) folder = Files.createDirectories(SCRATCH.resolve("junit" + variation));
        return folder;
    }

    static boolean usesFiles() {
        return folder != null;
    }

    static boolean isPortable(String text) {
        return !text.contains(SCRATCH.toString()) && !text.contains(PROJECT.toString());
    }

    static void cleanUp() {
        if (folder == null) return;
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        } catch (IOException | UncheckedIOException gone) {
            // The code under test removed it.
        }
        folder = null;
    }

    public static void refuse(String what) {
        if (fault == null) fault = what;
        throw new Refused();
    }

    public static void writes(Object target) {
        Path path = pathOf(target);
        if (path != null && !isTemporary(path)) refuse("writes to " + target);
    }

    public static void reads(Object target) {
        if (target instanceof URL url && !url.getProtocol().matches("file|jar|jrt")) refuse("connects to " + url);
        Path path = pathOf(target);
        if (path == null || isTemporary(path)) return;
        boolean isPortable = path.startsWith(PROJECT) && !Files.isDirectory(path);
        if (!isPortable) refuse("depends on " + target);
    }

    private static boolean isTemporary(Path path) {
        return path.startsWith(SCRATCH) && !path.equals(SCRATCH);
    }

    private static Path pathOf(Object target) {
        if (!(target instanceof String || target instanceof File || target instanceof Path)) return null;
        try {
            return Path.of(target.toString()).toAbsolutePath().normalize();
        } catch (InvalidPathException invalid) {
            return null;
        }
    }

    public static Clock clock() {
        return Clock.offset(Clock.systemDefaultZone(), Duration.ofMinutes(variation * 613_337L));
    }

    public static long currentTimeMillis() {
        return clock().millis();
    }

    public static Calendar moved(Calendar calendar) {
        calendar.setTimeInMillis(currentTimeMillis());
        return calendar;
    }

    public static double random() {
        return random.nextDouble();
    }

    public static long seed() {
        return random.nextLong();
    }
}
