package dev.readshape.plan.work;

/** How long a call may keep its thread. */
public enum Patience {
    /** About a millisecond, as on an event loop. Waking another thread and being woken by it takes as long as a short query. */
    BRIEF,
    FULL
}
