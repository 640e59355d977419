package jstc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.*;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;

/**
 * The warm JVM. It speaks the format in languages/wire.py, and has requests of its own: goals, list {cases, dialect},
 * compile {case}, and meet {cases} followed by reorder {cases}.
 */
public final class Worker {
    /**
     * What the runner writes for the harness. `packages` gives each source file's package, with a dot. Where processors
     * add members, `written` gives those that each class has in its source, as `name/number of parameters`.
     * `collaborators` are the classes to mock although they could be built.
     */
    record Manifest(String classpath, String release, Map<String, String> packages, Map<String, List<String>> written,
            Set<String> ambiguous, boolean mocks, Set<String> collaborators) {}

    record Bounds(double tolerance, int parts, int depth, int text) {}

    static Bounds bounds;
    static final Gson JSON = new GsonBuilder().serializeNulls().disableHtmlEscaping().create();
    static final long STEP_LIMIT = 1_000_000;
    private static final int RELOAD_COST = 4000;
    private static final int MAX_WRITERS = 32;
    private final Map<List<Object>, Node> writers = new LinkedHashMap<>(); // cases that write statics, by their last call
    private final Project project;
    private final Snippets snippets;
    private final OutputStream out = new FileOutputStream("/dev/fd/" + System.getenv("JSTC_OUT"));
    private Orders orders;
    private long owed; // the cost of work that no reply has reported yet
    private long spentSinceLoad;

    private Worker(Manifest manifest) throws IOException {
        project = new Project(manifest, manifest.classpath(), true);
        snippets = new Snippets(project);
        Types.ambiguous = manifest.ambiguous();
    }

    public static void main(String[] args) throws Exception {
        Worker worker = new Worker(JSON.fromJson(Files.readString(Path.of(args[0])), Manifest.class));
        PrintStream problems = silence();
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        try (BufferedReader in = new BufferedReader(new FileReader("/dev/fd/" + System.getenv("JSTC_IN"), UTF_8))) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                worker.serve(new Node(JSON.fromJson(line, JsonObject.class)));
            }
        } catch (Throwable error) {
            error.printStackTrace(problems);
        }
        Runtime.getRuntime().halt(1);
    }

    /** Discards what the project prints. Returns the real stream for errors. */
    static PrintStream silence() {
        PrintStream real = System.err;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        return real;
    }

    private void serve(Node request) throws Exception {
        bounds = JSON.fromJson(request.json().get("bounds"), Bounds.class);
        switch (request.text("op")) {
            case "goals" -> send(Map.of("goals", project.instrumenter.goals, "cost", 0));
            case "list" -> {
                for (Node testCase : request.nodes("cases")) send(listing(testCase, Plan.Dialect.valueOf(request.text("dialect"))));
            }
            case "compile" -> send(Map.of("error", problem(request.node("case")), "cost", 0));
            case "probe" -> {
                for (Node testCase : request.nodes("cases")) {
                    // Reloading is slow, so plain probes do it only as often as they can afford.
                    if (request.flag("describe") || spentSinceLoad > 10 * RELOAD_COST) reset();
                    answer(probe(testCase, request.flag("describe")).reply);
                }
            }
            case "meet" -> {
                reset();
                orders = new Orders(project, snippets);
                for (Node test : request.nodes("cases")) {
                    orders.meet(test);
                    send(Map.of("cost", 0));
                }
            }
            case "reorder" -> {
                for (Node test : request.nodes("cases")) {
                    send(Map.of("independent", orders == null || orders.isIndependent(test), "cost", 0));
                }
            }
            case "observe" -> {
                reset();
                answer(observe(request.node("case"), Integer.parseInt(request.text("variation"))).reply);
            }
            case "glance" -> {
                for (Node test : request.nodes("cases")) answer(observe(test, 0).reply);
            }
            default -> kills(request);
        }
    }

    private Run probe(Node testCase, boolean describe) throws Exception {
        long writes = Probes.staticWrites;
        Run run = new Run(project, snippets, testCase).run(0, STEP_LIMIT, describe, false);
        if (describe && run.isOk() && Probes.staticWrites > writes && writers.size() < MAX_WRITERS) {
            List<Node> statements = testCase.nodes("statements");
            Node last = statements.get(statements.size() - 1);
            if (last.is("Call")) writers.putIfAbsent(last.node("callee").path(), testCase);
        }
        return run;
    }

    /** Static state can have changed only if changeable statics were touched. */
    private void reset() {
        spentSinceLoad = 0;
        if (!Probes.staticsTouched) return;
        project.reload();
        owed += RELOAD_COST;
    }

    private Map<String, Object> listing(Node testCase, Plan.Dialect dialect) {
        try {
            return Map.of("listing", Listing.of(() -> new Plan(project, snippets, testCase).in(dialect)), "cost", 0);
        } catch (RuntimeException | LinkageError misfit) {
            return Map.of("error", String.valueOf(misfit.getMessage()), "cost", 0);
        }
    }

    private String problem(Node opaque) {
        try {
            snippets.test(opaque.nodes("statements").get(0).text("code"));
            return "";
        } catch (Misfit misfit) {
            return misfit.getMessage();
        }
    }

    private Run observe(Node testCase, int variation) throws Exception {
        while (true) {
            try {
                boolean snaps = variation == 0 || testCase.nodes("checks").isEmpty();
                Run run = new Run(project, snippets, testCase).run(variation, STEP_LIMIT, true, snaps);
                return variation > 0 && Probes.staticsTouched ? afterOthers(run, testCase, variation) : run;
            } catch (Camera.Disturbed again) {
                owed += RELOAD_COST;
                reset();
            }
        }
    }

    /** Saved tests share one JVM, so a case must also hold after itself, and after others that write static fields. */
    private Run afterOthers(Run first, Node testCase, int variation) throws Exception {
        List<Node> others = new ArrayList<>(List.of(testCase));
        others.addAll(writers.values());
        for (Node other : others) {
            new Run(project, snippets, other).run(variation, STEP_LIMIT, false, false);
            first.add(new Run(project, snippets, testCase).run(variation, STEP_LIMIT, false, false));
        }
        return first;
    }

    private void kills(Node request) throws Exception {
        Node testCase = request.node("case");
        reset();
        long limit = 20 * new Run(project, snippets, testCase).run(0, STEP_LIMIT, false, false).steps + 2000;
        // Without a reload, a case that changes static state would seem to kill every mutant.
        boolean repeats = !Probes.staticsTouched || new Run(project, snippets, testCase).run(0, STEP_LIMIT, false, false).isOk();
        for (JsonElement mutant : request.json().getAsJsonArray("mutants")) {
            if (!repeats) reset();
            Probes.mutant = mutant.getAsInt();
            Map<String, Object> reply = new Run(project, snippets, testCase).run(0, limit, false, false).reply;
            Probes.mutant = -1;
            reply.keySet().retainAll(List.of("status", "broken", "spoiled", "contacts", "cost"));
            answer(reply);
        }
        reset();
    }

    private void answer(Map<String, Object> reply) throws IOException {
        long cost = ((Number) reply.get("cost")).longValue();
        spentSinceLoad += cost;
        reply.put("cost", cost + owed);
        owed = 0;
        send(reply);
    }

    private void send(Map<String, Object> reply) throws IOException {
        out.write((JSON.toJson(reply) + "\n").getBytes(UTF_8));
    }
}
