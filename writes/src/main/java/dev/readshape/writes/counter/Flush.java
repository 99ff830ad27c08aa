package dev.readshape.writes.counter;

import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Exactly what one transaction adds to the table. */
record Flush(FlushMark mark, Map<Key, Long> amounts) {
    static Flush read(Input in) throws IOException {
        FlushMark mark = FlushMark.read(in);
        Map<Key, Long> amounts = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            amounts.put(new Key(in.readBytes()), in.readLong());
        }
        return new Flush(mark, amounts);
    }

    void write(Output out) throws IOException {
        mark.write(out);
        out.writeInt(amounts.size());
        for (Map.Entry<Key, Long> amount : amounts.entrySet()) {
            out.writeBytes(amount.getKey().bytes());
            out.writeLong(amount.getValue());
        }
    }
}
