package jstc.junit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import jstc.Framework;
import junit.framework.TestCase;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, which also runs the tests of JUnit 3. */
public final class JUnit4 implements Framework {
    @Override
    public boolean runs(Class<?> type) {
        return TestCase.class.isAssignableFrom(type) || type.isAnnotationPresent(RunWith.class)
                || Stream.of(type.getMethods()).anyMatch(method -> method.isAnnotationPresent(Test.class));
    }

    @Override
    public void run(List<Class<?>> classes, int seed, Listener listener) {
        List<Class<?>> ordered = new ArrayList<>(classes);
        if (seed != 0) Collections.shuffle(ordered, new Random(seed));
        // Methods usually run in the order of their names' hash codes.
        Comparator<Description> backwards = Comparator.comparing(test -> ~String.valueOf(test.getMethodName()).hashCode());
        for (Class<?> type : ordered) {
            execute(type, seed == 0 ? Request.aClass(type) : Request.aClass(type).sortWith(backwards), listener);
        }
    }

    private static void execute(Class<?> type, Request request, Listener listener) {
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            private Throwable failure;

            @Override
            public void testStarted(Description test) {
                failure = null;
                listener.started();
            }

            @Override
            public void testFailure(Failure failed) {
                failure = failed.getException();
            }

            @Override
            public void testFinished(Description test) {
                listener.finished(test.getClassName() + "#" + String.valueOf(test.getMethodName()).replaceFirst("(?s)\\[.*", ""),
                        failure, () -> execute(type, Request.aClass(type).filterWith(test), listener));
            }
        });
        core.run(request);
    }
}
