package dev.readshape.writes.counter;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.prevalence.Prevalence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnflushedIncrementsTest {
    private static final Key ONE = key(Value.of(1));
    private static final Key TEXT = key(Value.of("TR-1"));
    private static final Instant NOW = Instant.parse("2026-03-01T00:00:00Z");
    private static final Clock CLOCK = Clock.fixed(NOW, ZoneOffset.UTC);
    private static final IdempotencyKeys.Receipt RECEIPT =
            IdempotencyKeys.Receipt.of("tab-1", new TreeMap<>(Map.of(ONE, 3L)));

    /** The fixture is what {@link #write} made in format 1. Folders like it are in use, so it is never made again. */
    @Test
    void aFolderOfTheFirstFormatStillReads(@TempDir Path folder) throws Exception {
        Path fixture = Path.of(
                requireNonNull(getClass().getResource("/fixtures/counters-1")).toURI());
        try (Stream<Path> files = Files.list(fixture)) {
            for (Path file : files.toList()) {
                Files.copy(file, folder.resolve(file.getFileName().toString()));
            }
        }
        assertHoldsWhatWasWritten(folder);
    }

    @Test
    void whatIsWrittenTodayReadsBack(@TempDir Path folder) throws IOException {
        write(folder);
        assertHoldsWhatWasWritten(folder);
    }

    @Test
    void receiptsMakeRoomOnlyAfterTheirShortestLife() {
        IdempotencyKeys receipts = new IdempotencyKeys();
        for (int i = 0; i < IdempotencyKeys.MOST; i++) {
            receipts.add(new IdempotencyKeys.Receipt(new UUID(0, i), 0), 0);
        }
        long shortest = IdempotencyKeys.SHORTEST_LIFE.toMillis();
        assertThat(receipts.hasRoom(shortest)).isFalse();
        assertThat(receipts.hasRoom(shortest + 1)).isTrue();

        receipts.add(RECEIPT, shortest + 1);
        assertThat(receipts.find(new UUID(0, 0), shortest + 1)).isNull();
        assertThat(receipts.find(new UUID(0, 1), shortest + 1)).isNotNull();
    }

    /** Every kind of entry, once under a checkpoint and once in the journal. */
    static void write(Path folder) throws IOException {
        try (Prevalence<UnflushedIncrements> journal =
                Prevalence.open(folder, JournalRecord.definition().withClock(CLOCK))) {
            post(journal, "checkpointed");
            journal.checkpoint();
            post(journal, "journalled");
        }
    }

    private static void post(Prevalence<UnflushedIncrements> journal, String counter) {
        Stream.<JournalRecord>of(
                        new JournalRecord.Identify(counter),
                        new JournalRecord.Add(
                                counter,
                                List.of(new CounterState.Sum(ONE, 1111, 4), new CounterState.Sum(TEXT, -7, 2)),
                                List.of(RECEIPT)),
                        new JournalRecord.Seal(counter, new Flush(new FlushMark(1, 11), Map.of(ONE, 1L))),
                        new JournalRecord.Settle(counter, new FlushMark(1, 11), false),
                        new JournalRecord.Seal(counter, new Flush(new FlushMark(2, 22), Map.of(ONE, 10L))),
                        new JournalRecord.Settle(counter, new FlushMark(2, 22), false),
                        new JournalRecord.Retire(counter, 1),
                        new JournalRecord.Seal(counter, new Flush(new FlushMark(3, 33), Map.of(ONE, 100L))))
                .forEach(journal::execute);
    }

    private static void assertHoldsWhatWasWritten(Path folder) throws IOException {
        try (Prevalence<UnflushedIncrements> journal = Prevalence.open(folder, JournalRecord.definition())) {
            assertThat(journal.query(UnflushedIncrements::folderId)).isEqualTo("journalled");
            for (String counter : List.of("checkpointed", "journalled")) {
                CounterState counterState = journal.query(state -> state.counterState(counter));
                assertThat(List.of(
                                counterState.owed(ONE),
                                counterState.owed(TEXT),
                                counterState.increments(TEXT),
                                counterState.flushedAfter(0, ONE)))
                        .containsExactly(1000L, -7L, 2L, 110L);
                assertThat(counterState.settled()).isEqualTo(new FlushMark(2, 22));
                assertThat(counterState.doubtful().map(Flush::mark)).contains(new FlushMark(3, 33));
                assertThat(counterState.lastSequence()).isEqualTo(3);
                assertThat(counterState.receipts.find(RECEIPT.id(), NOW.toEpochMilli()))
                        .isEqualTo(RECEIPT);
            }
        }
    }

    private static Key key(Value value) {
        Buffer cells = new Buffer();
        value.writeTo(cells);
        return new Key(cells.toArray());
    }
}
