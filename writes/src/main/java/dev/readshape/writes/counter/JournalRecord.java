package dev.readshape.writes.counter;

import dev.readshape.prevalence.Codec;
import dev.readshape.prevalence.Command;
import dev.readshape.prevalence.Definition;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A change to the {@link UnflushedIncrements}. The tags and encodings are those of folders in use, and must not change. */
sealed interface JournalRecord extends Command<UnflushedIncrements, Boolean> {
    static Definition<UnflushedIncrements> definition() {
        return Definition.of(UnflushedIncrements::new, UnflushedIncrements.CODEC)
                .withCommand(1, Identify.class, Codec.of(Identify::write, in -> new Identify(in.readString())))
                .withCommand(2, Add.class, Codec.of(Add::write, Add::read))
                .withCommand(3, Seal.class, Codec.of(Seal::write, in -> new Seal(in.readString(), Flush.read(in))))
                .withCommand(
                        4,
                        Settle.class,
                        Codec.of(
                                Settle::write, in -> new Settle(in.readString(), FlushMark.read(in), in.readBoolean())))
                .withCommand(5, Retire.class, Codec.of(Retire::write, in -> new Retire(in.readString(), in.readLong())))
                .withCommand(
                        6,
                        Direct.class,
                        Codec.of(Direct::write, in -> new Direct(in.readString(), Destination.read(in))))
                .withCommand(
                        7,
                        Reclaim.class,
                        Codec.of(Reclaim::write, in -> new Reclaim(in.readString(), FlushMark.read(in))));
    }

    void applyTo(UnflushedIncrements journal, long nowMillis);

    @Override
    default Boolean apply(UnflushedIncrements journal, Instant now) {
        applyTo(journal, now.toEpochMilli());
        return true;
    }

    /** Gives a new folder its name. */
    record Identify(String folderId) implements JournalRecord {
        @Override
        public void applyTo(UnflushedIncrements journal, long nowMillis) {
            journal.identify(folderId);
        }

        private void write(Output out) throws IOException {
            out.writeString(folderId);
        }
    }

    /** Says where a counter's increments go from now on. */
    record Direct(String counter, Destination destination) implements JournalRecord {
        @Override
        public void applyTo(UnflushedIncrements journal, long nowMillis) {
            journal.open(counter).destination = destination;
        }

        private void write(Output out) throws IOException {
            out.writeString(counter);
            destination.write(out);
        }
    }

    /** One round of increments, with the receipts of the batches among them. */
    record Add(String counter, List<CounterState.Sum> sums, List<IdempotencyKeys.Receipt> receipts)
            implements JournalRecord {
        @Override
        public void applyTo(UnflushedIncrements journal, long nowMillis) {
            CounterState counterState = journal.open(counter);
            sums.forEach(sum -> counterState.add(sum.key(), sum.amount(), sum.increments()));
            receipts.forEach(receipt -> counterState.receipts.add(receipt, nowMillis));
        }

        boolean isEmpty() {
            return sums.isEmpty() && receipts.isEmpty();
        }

        long increments() {
            return sums.stream().mapToLong(CounterState.Sum::increments).sum();
        }

        private static Add read(Input in) throws IOException {
            Add add = new Add(in.readString(), new ArrayList<>(), new ArrayList<>());
            for (int left = in.readInt(); left > 0; left--) {
                add.sums.add(CounterState.Sum.read(in));
            }
            for (int left = in.readInt(); left > 0; left--) {
                add.receipts.add(IdempotencyKeys.Receipt.read(in));
            }
            return add;
        }

        private void write(Output out) throws IOException {
            out.writeString(counter);
            out.writeInt(sums.size());
            for (CounterState.Sum sum : sums) {
                sum.write(out);
            }
            out.writeInt(receipts.size());
            for (IdempotencyKeys.Receipt receipt : receipts) {
                receipt.write(out);
            }
        }
    }

    /** What a transaction is about to commit. */
    record Seal(String counter, Flush flush) implements JournalRecord {
        @Override
        public void applyTo(UnflushedIncrements journal, long nowMillis) {
            journal.open(counter).seal(flush);
        }

        private void write(Output out) throws IOException {
            out.writeString(counter);
            flush.write(out);
        }
    }

    /**
     * What the source's record says, which ends any doubt.
     *
     * @param discard whether to drop all that is owed, since the source may have it already
     */
    record Settle(String counter, FlushMark recorded, boolean discard) implements JournalRecord {
        @Override
        public void applyTo(UnflushedIncrements journal, long nowMillis) {
            journal.open(counter).settle(recorded, discard);
        }

        private void write(Output out) throws IOException {
            out.writeString(counter);
            recorded.write(out);
            out.writeBoolean(discard);
        }
    }

    /** The source's record has gone back to an earlier flush, so the later ones are owed again. */
    record Reclaim(String counter, FlushMark recorded) implements JournalRecord {
        @Override
        public void applyTo(UnflushedIncrements journal, long nowMillis) {
            journal.open(counter).reclaim(recorded);
        }

        private void write(Output out) throws IOException {
            out.writeString(counter);
            recorded.write(out);
        }
    }

    /** The flushes up to this one are no longer needed. */
    record Retire(String counter, long sequence) implements JournalRecord {
        @Override
        public void applyTo(UnflushedIncrements journal, long nowMillis) {
            journal.open(counter).retire(sequence);
        }

        private void write(Output out) throws IOException {
            out.writeString(counter);
            out.writeLong(sequence);
        }
    }
}
