package jstc;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;

/** Hears of the tests that JUnit runs, notes what each reached, and ends one that does not end. */
final class Runs implements Framework.Listener {
    /** What was reached since the test before counts too, since its class's set-up is there. */
    record Result(String test, Throwable failure, Runnable again, BitSet infected, long steps, long millis) {}

    private static final int GRACE_MILLIS = 3000;
    final List<Result> results = new ArrayList<>();
    private final BitSet hits = new BitSet();
    private final Timer timer = new Timer(true);
    private final long allowedMillis;
    private List<TimerTask> alarms = List.of();
    private boolean isRepeating;
    private long began;

    Runs(int seconds) {
        allowedMillis = 1000L * seconds;
    }

    BitSet hits() {
        hits.or(Probes.hits);
        return hits;
    }

    @Override
    public void started() {
        began = System.currentTimeMillis();
        if (!isRepeating) watch(allowedMillis);
    }

    @Override
    public void finished(String test, Throwable failure, Runnable again) {
        results.add(new Result(test, failure, again, Probes.infected, Probes.steps, System.currentTimeMillis() - began));
        hits.or(Probes.hits);
        if (!isRepeating) rest();
    }

    /** Whether the test passes once more, within these limits. */
    boolean passes(Result test, long steps, long millis) {
        int count = results.size();
        isRepeating = true;
        Probes.begin(steps);
        watch(millis);
        try {
            test.again().run();
            List<Result> repeated = results.subList(count, results.size());
            return !repeated.isEmpty() && repeated.stream().allMatch(one -> one.failure() == null);
        } catch (RuntimeException | Error escaped) {
            return false;
        } finally {
            results.subList(count, results.size()).clear();
            rest();
        }
    }

    /** Probes end a loop in the project, and an interrupt ends a wait. Anything else takes the JVM with it. */
    private void watch(long millis) {
        Thread running = Thread.currentThread();
        alarms.forEach(TimerTask::cancel);
        alarms = List.of(after(millis, () -> {
            Probes.limit = 0;
            running.interrupt();
        }), after(millis + GRACE_MILLIS, () -> Runtime.getRuntime().halt(1)));
    }

    private void rest() {
        alarms.forEach(TimerTask::cancel);
        Thread.interrupted();
        Probes.begin(Long.MAX_VALUE);
    }

    private TimerTask after(long millis, Runnable action) {
        TimerTask task = new TimerTask() {
            @Override
            public void run() {
                action.run();
            }
        };
        timer.schedule(task, millis);
        return task;
    }
}
