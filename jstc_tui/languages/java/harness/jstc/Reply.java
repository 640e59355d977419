package jstc;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Stream;

/** What a function of the test's does: it returns or throws `value`, echoes an argument, or else gives the empty answer. */
record Reply(String action, Expr value, int parameter, List<Integer> place, boolean isEmptyList) {
    static Reply of(Plan plan, Node function, Method method, Type owner, List<Integer> place) {
        Type returns = Types.seen(method.getGenericReturnType(), owner);
        String action = function.text("action");
        List<Node> given = function.is("Func") ? function.nodes("values") : List.of();
        if (action.equals("throws") && !given.isEmpty()) {
            Expr error = plan.values.fit(given.get(0), Throwable.class, Plan.inside(place, 0));
            boolean isAllowed = Stream.concat(Stream.of(RuntimeException.class), Stream.of(method.getExceptionTypes()))
                    .anyMatch(type -> type.isAssignableFrom(Types.raw(error.type())));
            if (isAllowed) return new Reply(action, error, 0, place, false);
        } else if (action.equals("echoes")) {
            int at = Integer.parseInt(function.text("parameter"));
            Type[] types = method.getGenericParameterTypes();
            if (at < types.length && Types.isAssignable(returns, Types.seen(types[at], owner))) return new Reply(action, null, at, place, false);
        } else if (action.equals("returns")) {
            if (given.isEmpty() || returns == void.class) return new Reply("", null, 0, place, false);
            Node value = given.get(0);
            return new Reply(action, plan.values.fit(value, returns, Plan.inside(place, 0)), 0, place, value.is("ListOf") && value.nodes("items").isEmpty());
        }
        throw new Misfit(method.getName() + " cannot be stubbed in this way");
    }

    boolean isEmpty() {
        return action.isEmpty();
    }

    /** `made` is its value, once that has run. */
    Object answer(Object made, Object[] args) throws Throwable {
        if (!action.equals("throws")) return action.equals("echoes") ? args[parameter] : made;
        Probes.own(made);
        throw (Throwable) made;
    }
}
