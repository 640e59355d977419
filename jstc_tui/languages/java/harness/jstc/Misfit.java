package jstc;

import java.util.List;

/** A case that would not compile. Where one value is to blame, it says which, and what type belongs there. */
final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1;
    final transient List<Integer> place;
    final String wanted;

    Misfit(String message) {
        this(message, null, "");
    }

    Misfit(String message, List<Integer> place, String wanted) {
        super(message, null, false, false);
        this.place = place;
        this.wanted = wanted;
    }
}
