package dev.readshape.bench.changes;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What Debezium's process reports for each batch: the rows captured so far, when, and the last of them as JSON. */
record Receipt(long rows, long nanos, String lastChange) {
    static Receipt read(DataInput in) throws IOException {
        return new Receipt(in.readLong(), in.readLong(), in.readUTF());
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(rows);
        out.writeLong(nanos);
        out.writeUTF(lastChange);
    }
}
