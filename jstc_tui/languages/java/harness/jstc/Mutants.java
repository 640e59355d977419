package jstc;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Tries tests that have passed against mutants: for each, those that reach it, quickest first, until one fails. */
final class Mutants {
    private static final int SLOWER = 20; // than its first run, at which a test counts as endless
    private static final long LEAST_STEPS = 100_000;
    private static final long LEAST_MILLIS = 5000;
    private final Runs runs;
    private final Path log;
    private final List<Runs.Result> tests = new ArrayList<>();

    Mutants(Runs runs, Path log) {
        this.runs = runs;
        this.log = log;
        runs.results.stream().filter(test -> test.failure() == null)
                .sorted(Comparator.comparing(Runs.Result::millis)).forEach(tests::add);
    }

    /** A mutant's line is begun before it is tried, so the log shows which one ended the JVM. */
    void judge(List<Integer> mutants) throws IOException {
        try (Writer out = Files.newBufferedWriter(log)) {
            for (int mutant : mutants) {
                out.append(mutant + " ").flush();
                out.append(isKilled(mutant) ? "killed\n" : "survived\n").flush();
            }
        }
    }

    private boolean isKilled(int mutant) {
        for (Runs.Result test : List.copyOf(tests)) {
            if (!test.infected().get(mutant) || passes(test, mutant)) continue;
            if (passes(test, -1)) return true;
            tests.remove(test); // it cannot be repeated, so its failure proves nothing
        }
        return false;
    }

    private boolean passes(Runs.Result test, int mutant) {
        Probes.mutant = mutant;
        return runs.passes(test, LEAST_STEPS + SLOWER * test.steps(), LEAST_MILLIS + SLOWER * test.millis());
    }
}
