package dev.readshape.writes.counter;

import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;

/**
 * Names one flush, in the journal and in the source alike.
 *
 * @param sequence grows with each flush of a counter by an instance, from 1
 * @param nonce tells apart the flushes that two copies of one data folder give the same sequence number
 */
record FlushMark(long sequence, long nonce) {
    static final FlushMark NONE = new FlushMark(0, 0);

    static FlushMark read(Input in) throws IOException {
        return new FlushMark(in.readLong(), in.readLong());
    }

    void write(Output out) throws IOException {
        out.writeLong(sequence);
        out.writeLong(nonce);
    }
}
