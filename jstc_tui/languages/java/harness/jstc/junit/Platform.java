package jstc.junit;

import java.util.List;
import java.util.Map;
import jstc.Framework;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and 6. It keeps to what every version of their launcher has. */
public final class Platform implements Framework {
    private final Launcher launcher = LauncherFactory.create();

    @Override
    public boolean runs(Class<?> type) {
        return true;
    }

    @Override
    public void run(List<Class<?>> classes, int seed, Listener listener) {
        execute(classes.stream().map(DiscoverySelectors::selectClass).toList(), seed, listener);
    }

    /** As "#2" for the second row of a table. */
    private static String row(TestIdentifier test) {
        return test.getUniqueId().replaceFirst("(?s).*\\[test-template-invocation:(#\\d+)]$|.*", "$1");
    }

    private void execute(List<? extends DiscoverySelector> selectors, int seed, Listener listener) {
        LauncherDiscoveryRequestBuilder discovery = LauncherDiscoveryRequestBuilder.request().selectors(selectors)
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false"); // probes serve one test at a time
        if (seed != 0) {
            discovery.configurationParameters(Map.of(
                    "junit.jupiter.testmethod.order.default", "org.junit.jupiter.api.MethodOrderer$Random",
                    "junit.jupiter.testclass.order.default", "org.junit.jupiter.api.ClassOrderer$Random",
                    "junit.jupiter.execution.order.random.seed", String.valueOf(seed)));
        }
        launcher.execute(discovery.build(), new TestExecutionListener() {
            @Override
            public void executionStarted(TestIdentifier test) {
                if (test.isTest()) listener.started();
            }

            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (!test.isTest() || !(test.getSource().orElse(null) instanceof MethodSource source)) return;
                boolean failed = result.getStatus() == TestExecutionResult.Status.FAILED;
                listener.finished(source.getClassName() + "#" + source.getMethodName() + row(test),
                        failed ? result.getThrowable().orElseGet(AssertionError::new) : null,
                        () -> execute(List.of(DiscoverySelectors.selectUniqueId(test.getUniqueId())), 0, listener));
            }
        });
    }
}
