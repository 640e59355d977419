package jstc;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;

/**
 * What guarded code calls. It stops what a saved test must never do, notes the paths that it looks at, and moves
 * the clock and the random source.
 * The sandbox, not this class, is what protects the machine.
 */
public final class Guard {
    private static final String[] ZONES = {"UTC", "Asia/Kathmandu", "America/Los_Angeles"};
    private static final int STILL_READINGS = 50;
    static final Set<Object> DOUBLES = Collections.newSetFromMap(new IdentityHashMap<>());
    private static int variation;
    private static int readings;
    private static long began;
    private static Random random = new Random(0);
    static boolean hasDrawn;
    private static Path folder;

    private Guard() {}

    static void begin(int chosen) {
        if (chosen != variation) TimeZone.setDefault(TimeZone.getTimeZone(ZONES[chosen % ZONES.length]));
        variation = chosen;
        random = new Random(chosen * 7919L);
        readings = 0;
        hasDrawn = false;
        DOUBLES.clear();
        began = System.currentTimeMillis();
        Contacts.take();
    }

    /** The test's temporary folder, made on first use. */
    static Path folder() throws IOException {
        if (folder == null) made(folder = Files.createDirectories(Contacts.TEMPORARY.resolve("junit" + variation)));
        return folder;
    }

    static boolean usesFiles() {
        return folder != null;
    }

    static void cleanUp() {
        if (folder == null) return;
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        } catch (IOException | UncheckedIOException gone) {
            // The code under test removed it.
        }
        Contacts.OWN.remove(folder);
        folder = null;
    }

    public static void refuse(String act, String subject) {
        Contacts.refuse(act, subject, "");
    }

    public static void closes(Object stream) {
        if (stream == System.out || stream == System.err || stream == System.in) refuse("uses", "a standard stream");
    }

    /** A temporary file or folder has a random name, so nobody else has files there. */
    public static void made(Object target) {
        Contacts.OWN.add(pathOf(target));
    }

    /** Each check gives the argument to go on with. `act` is as the core names it, or a kind of probe. */
    public static Object check(Object target, String act) {
        if (act.equals("sends") && !DOUBLES.contains(target)) refuse("contacts", "a host");
        if (target instanceof URL url && !url.getProtocol().matches("file|jar|jrt")) refuse("contacts", url.toString());
        Path path = pathOf(target);
        if (path == null) return target;
        String place = Contacts.placeOf(path);
        // Each file system has its own idea of that.
        if (act.equals("measures") && Files.isDirectory(path)) Contacts.note("probes", "the size of a folder", "", null);
        boolean writesNothing = act.equals("writes") && path.equals(Path.of("/dev/null"));
        if (place.equals("own") || writesNothing || (act.equals("fills") && place.equals("temporary"))) return target;
        if (act.matches("writes|deletes|changes|fills")) Contacts.refuse(act.replace("fills", "writes"), target, place);
        // Only the sandbox keeps a file from being written.
        String found = act.equals("asks to write") ? null : Contacts.foundAt(path);
        Contacts.note(act.equals("lists") ? act : "probes", target, place, found);
        Path decoy = Machine.decoyFor(target, place, found, act.equals("opens"));
        if (decoy == null || target instanceof URL) return target;
        return target instanceof File ? decoy.toFile() : target instanceof String ? decoy.toString() : decoy;
    }

    /** Takes what a search of the classpath gave. */
    public static URL resource(URL found, String name) throws MalformedURLException {
        Path decoy = found == null ? missing(name) : null;
        return decoy == null ? found : decoy.toUri().toURL();
    }

    public static InputStream resource(InputStream found, String name) throws IOException {
        Path decoy = found == null ? missing(name) : null;
        return decoy == null ? found : Files.newInputStream(decoy);
    }

    /** A library's own settings are often absent, and it is the same library wherever the test runs. */
    private static Path missing(String name) {
        if (!Contacts.isAskedByProject() && !name.matches("(?i).*(local|secret).*")) return null;
        Contacts.note("probes", name, "project", null);
        return Machine.decoyFor(name, "project", null, true);
    }

    private static Path pathOf(Object target) {
        if (target instanceof URL url && url.getProtocol().equals("file")) {
            return pathOf(URLDecoder.decode(url.getPath().replace("+", "%2B"), StandardCharsets.UTF_8));
        }
        if (!(target instanceof String || target instanceof File || target instanceof Path)) return null;
        try {
            return Path.of(target.toString()).toAbsolutePath().normalize();
        } catch (InvalidPathException invalid) {
            return null;
        }
    }

    /** In a variation the clock is years ahead, and stands still or races: no check on a time or a duration survives. */
    public static long currentTimeMillis() {
        long ahead = variation * 613_337L * 60_000;
        readings++;
        if (variation % 2 == 1) return ahead + (readings < STILL_READINGS ? began : System.currentTimeMillis());
        return System.currentTimeMillis() + ahead + variation * 1370L * readings;
    }

    public static long nanoTime() {
        return variation == 0 ? System.nanoTime() : currentTimeMillis() * 1_000_000;
    }

    public static Clock clock() {
        return clock(Clock.systemDefaultZone());
    }

    public static Clock clock(ZoneId zone) {
        return clock(Clock.system(zone));
    }

    public static Clock clock(Clock real) {
        return variation == 0 ? real : new Clock() {
            @Override
            public ZoneId getZone() {
                return real.getZone();
            }

            @Override
            public Clock withZone(ZoneId zone) {
                return clock(zone);
            }

            @Override
            public Instant instant() {
                return Instant.ofEpochMilli(currentTimeMillis());
            }
        };
    }

    public static Calendar moved(Calendar calendar) {
        calendar.setTimeInMillis(currentTimeMillis());
        return calendar;
    }

    public static double random() {
        hasDrawn = true;
        return random.nextDouble();
    }

    public static long seed() {
        hasDrawn = true;
        return random.nextLong();
    }
}
