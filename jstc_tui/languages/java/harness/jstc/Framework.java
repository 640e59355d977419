package jstc;

import java.util.List;

/** Runs tests with one generation of JUnit. Those in `junit/` are loaded beside the project's own version of it. */
public interface Framework {
    interface Listener {
        void started();

        /** `test` is `class#method`, and `failure` is null if it passed. `again` runs it alone, with this listener. */
        void finished(String test, Throwable failure, Runnable again);
    }

    boolean runs(Class<?> type);

    /** With a `seed`, in a random order. */
    void run(List<Class<?>> classes, int seed, Listener listener);
}
