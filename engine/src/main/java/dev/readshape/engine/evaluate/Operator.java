package dev.readshape.engine.evaluate;

import dev.readshape.plan.QueryPlan;

/** A compiled step of a {@link QueryPlan}. It keeps its state in the frame, so any thread may run it. */
@FunctionalInterface
interface Operator {
    /** What comes after a step. */
    @FunctionalInterface
    interface Next {
        /** Takes the row that the frame's variables hold, and returns whether more are wanted. */
        boolean take();
    }

    /** Sets the variables for each row in turn. Returns false if it was told to stop. */
    boolean run(Evaluation frame, Next next);
}
