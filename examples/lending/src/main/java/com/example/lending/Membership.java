package com.example.lending;

public enum Membership {
    STANDARD,
    PREMIUM;

    /** How many books a member may hold at once. */
    public int loanLimit() {
        return this == PREMIUM ? 10 : 3;
    }
}
