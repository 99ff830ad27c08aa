package dev.readshape.engine;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Lets an unchanged shape move to other views without a miss, by giving those the groups that no load brings. */
record ViewPrefill(EngineParts core, BooleanSupplier isCalledOff) {
    /** Under constant writes there may always be some group to rebuild. */
    private static final Duration REBUILD_PATIENCE = Duration.ofSeconds(2);

    private static final Duration POLL_PERIOD = Duration.ofMillis(5);
    private static final int STEP_KEYS = 1000;

    void run(Map<String, ShapeState> served, Map<String, ShapeState> next) {
        long deadline = Waits.deadline(REBUILD_PATIENCE);
        next.forEach((name, state) -> {
            if (served.get(name) instanceof ShapeState.Held old) {
                state.successorOf(old.shape()).ifPresent(moved -> {
                    for (int i = 0; i < moved.views().size(); i++) {
                        fill(old.shape().views().get(i), moved, moved.views().get(i));
                    }
                    while (core.memory.locked(moved::staleCount) > 0 && !Waits.hasPassed(deadline)) {
                        Waits.sleep(POLL_PERIOD);
                    }
                });
            }
        });
    }

    private void fill(HeldView from, HeldShape shape, HeldView to) {
        int cursor = from.equals(to) || core.memory.locked(to::mode) != HeldView.Mode.PARTIAL ? PackedMap.SCANNED : 0;
        while (cursor < PackedMap.SCANNED && core.memory.bytesLeftByGroups() > 0 && !isCalledOff.getAsBoolean()) {
            List<Key> missing = new ArrayList<>();
            int start = cursor;
            cursor = core.memory.locked(() -> from.scan(start, STEP_KEYS, (key, group) -> {
                if (shape.groups().copy(to.view(), new Buffer().put(key.bytes()), 0) == Groups.MISSING) {
                    missing.add(key);
                }
            }));
            core.rebuilder.fill(shape, Map.<View, List<Key>>of(to.view(), missing));
        }
    }
}
