package dev.readshape.engine.evaluate;

import dev.readshape.plan.value.Value;
import java.util.BitSet;
import java.util.function.Function;

/** Remembers a result for as long as the variables that it depends on stay the same, so that a loop does not work it out for each row. */
final class Memo<T> {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Entry<T>(Value[] inputs, T result) {}

    private final int slot;
    private final int[] inputs;

    Memo(int slot, BitSet inputs) {
        this.slot = slot;
        this.inputs = inputs.stream().toArray();
    }

    @SuppressWarnings("unchecked") // The slot is its own.
    T get(Evaluation frame, Function<Evaluation, T> work) {
        Entry<T> last = (Entry<T>) frame.states[slot];
        if (last != null && isCurrent(last.inputs(), frame)) {
            return last.result();
        }
        T result = work.apply(frame);
        frame.states[slot] = new Entry<>(frame.save(inputs), result);
        return result;
    }

    private boolean isCurrent(Value[] saved, Evaluation frame) {
        for (int i = 0; i < inputs.length; i++) {
            if (!saved[i].equals(frame.values[inputs[i]])) {
                return false;
            }
        }
        return true;
    }
}
