package jstc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The record of what running code touched or tried. domain/safety.py defines a contact, and judges them. */
final class Contacts {
    static final class Refused extends Error {
        private static final long serialVersionUID = 1;
    }

    static final Path PROJECT = Path.of("").toAbsolutePath();
    static final Path TEMPORARY = Path.of(System.getProperty("java.io.tmpdir"));
    static final Set<Path> OWN = ConcurrentHashMap.newKeySet(); // the test's folder, and what has a random name
    private static final Path HOME = Path.of(System.getProperty("user.home"));
    private static final Path RUNTIME = Path.of(System.getProperty("java.home"));
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final int MAX_CONTACTS = 200;
    private static final Set<List<String>> CONTACTS = new LinkedHashSet<>();
    static volatile boolean refused;
    static volatile boolean hosting; // a framework is serving a request

    private Contacts() {}

    static synchronized void note(String act, Object subject, String place, String found) {
        // A test framework copies all variables and properties as it starts, as JUnit does. The project has read none by that.
        if (hosting && act.matches("reads|asks for") && STACK.walk(frames -> frames.noneMatch(frame -> Project.owns(frame.getDeclaringClass())))) return;
        String loading = loading();
        // Only a class that is loaded afresh makes these contacts again.
        if (loading.equals("project")) Probes.staticsTouched = true;
        if (CONTACTS.size() < MAX_CONTACTS || loading.isEmpty() || refused) {
            CONTACTS.add(Arrays.asList(act, subject.toString(), place, found, loading));
        }
    }

    static void refuse(String act, Object subject, String place) {
        refused = true;
        note(act, subject, place, null);
        throw new Refused();
    }

    static synchronized List<List<String>> take() {
        List<List<String>> taken = List.copyOf(CONTACTS);
        CONTACTS.clear();
        refused = false;
        return taken;
    }

    /** Whose class is being initialised, if any is. */
    static String loading() {
        return STACK.walk(frames -> frames.filter(frame -> frame.getMethodName().equals("<clinit>")).findFirst())
                .map(frame -> Project.owns(frame.getDeclaringClass()) ? "project" : "dependency").orElse("");
    }

    static boolean isAskedByProject() {
        return STACK.walk(frames -> frames.map(StackWalker.StackFrame::getDeclaringClass)
                .filter(type -> !type.getPackageName().equals("jstc")).findFirst()).filter(Project::owns).isPresent();
    }

    static String placeOf(Path path) {
        if (OWN.stream().anyMatch(path::startsWith)) return "own";
        if (path.startsWith(TEMPORARY)) return "temporary";
        if (path.startsWith(PROJECT)) return "project";
        if (path.startsWith(RUNTIME) || path.toString().endsWith(".jar")) return "installed";
        return path.startsWith(HOME) ? "home" : "elsewhere";
    }

    /** A file that the sandbox masks is not found. */
    static String foundAt(Path path) {
        String[] names = path.toFile().list((folder, name) -> !name.startsWith("."));
        if (names != null) return names.length > 0 ? "folder" : "empty folder";
        if (!Files.isRegularFile(path)) return null;
        try {
            Files.newInputStream(path).close();
            return "file";
        } catch (IOException unreadable) {
            return null;
        }
    }
}
