package jstc;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;

/**
 * What guarded code calls to learn of the machine and its variables. Given $JSTC_MACHINE (see languages/rehearsal.py),
 * it answers as another machine would.
 */
public final class Machine {
    record Other(String user, String host, String platform, String architecture, int cores, int newer, boolean sets_all,
            String folder, Map<String, String> variables, String otherwise, List<String> spared) {}

    private static final Other OTHER = read(System.getenv("JSTC_MACHINE"));
    private static final String FACTS = "user\\.(name|home|dir)|os\\..*|java\\.(home|.*version|.*vendor|vm\\..*|runtime\\..*)";

    private Machine() {}

    private static Other read(String file) {
        try {
            return file == null ? null : Worker.JSON.fromJson(Files.readString(Path.of(file)), Other.class);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static boolean pretends(Object subject) {
        return OTHER != null && !OTHER.spared().contains(subject.toString());
    }

    /** Libraries choose their code by the machine as they load. */
    private static <T> T fact(String subject, T real, Supplier<T> pretended) {
        if (Contacts.loading().equals("dependency")) return real;
        Contacts.note("asks for", subject, "", null);
        return pretends(subject) ? pretended.get() : real;
    }

    private static String tempting(String name) {
        return OTHER.variables().getOrDefault(name, OTHER.otherwise());
    }

    /** The path that a class being initialised is shown in place of one that differs between machines, or null. */
    static Path decoyFor(Object subject, String place, String found, boolean wantsContent) {
        String loading = Contacts.loading();
        boolean isMisled = loading.equals("project") || (!loading.isEmpty() && place.equals("project"));
        if (!isMisled || !pretends(subject) || place.equals("installed")) return null;
        if (found != null) return found.equals("file") && !place.equals("project") ? Path.of(OTHER.folder(), "absent") : null;
        if (OTHER.sets_all() && !wantsContent) return Path.of(OTHER.folder(), "folder");
        Path typed = Path.of(OTHER.folder(), "file" + subject.toString().replaceAll(".*?(\\.\\w+)?$", "$1"));
        return Files.exists(typed) ? typed : Path.of(OTHER.folder(), "file");
    }

    public static String getenv(String name) {
        String value = System.getenv(name);
        Contacts.note("reads", name, "", value);
        return value == null && pretends(name) && Contacts.loading().equals("project") ? tempting(name) : value;
    }

    public static Map<String, String> getenv() {
        Contacts.note("reads", "*", "", null);
        return new HashMap<>(System.getenv()) {
            @Override
            public String get(Object name) {
                return getenv(String.valueOf(name));
            }

            @Override
            public String getOrDefault(Object name, String otherwise) {
                return containsKey(name) ? get(name) : otherwise;
            }

            @Override
            public boolean containsKey(Object name) {
                return get(name) != null;
            }
        };
    }

    public static Properties getProperties() {
        Contacts.note("reads", "*", "", null);
        return System.getProperties();
    }

    public static String getProperty(String name, String otherwise) {
        String value = getProperty(name);
        return value == null ? otherwise : value;
    }

    /** A build may define any property, so the project's own are facts of the machine too. */
    public static String getProperty(String name) {
        String real = System.getProperty(name);
        if (real == null) return Contacts.isAskedByProject() ? fact(name, null, () -> tempting(name)) : null;
        return !name.matches(FACTS) ? real : fact(name, real, () -> switch (name) {
            case "user.name" -> OTHER.user();
            case "user.home" -> OTHER.folder() + "/" + OTHER.user();
            case "user.dir" -> OTHER.folder() + "/checkout";
            case "os.name" -> OTHER.platform().equals("darwin") ? "Mac OS X" : "Linux";
            case "os.arch" -> OTHER.architecture();
            case "java.specification.version" -> String.valueOf(newerVersion().feature());
            default -> name.endsWith("version") ? newerVersion().toString() : OTHER.host();
        });
    }

    private static Runtime.Version newerVersion() {
        return Runtime.Version.parse((Runtime.version().feature() + 4 * OTHER.newer()) + ".0.1");
    }

    public static Runtime.Version version() {
        return fact("version", Runtime.version(), Machine::newerVersion);
    }

    public static int availableProcessors(Runtime runtime) {
        return fact("processors", runtime.availableProcessors(), () -> OTHER.cores());
    }

    public static long memory(long real) {
        return fact("memory", real, () -> (long) OTHER.cores() << 31);
    }

    public static InetAddress getLocalHost() throws UnknownHostException {
        int last = fact("address", 2, () -> OTHER.cores());
        return InetAddress.getByAddress(fact("host", "sandbox", () -> OTHER.host()), new byte[] {(byte) 192, 0, 2, (byte) last});
    }
}
