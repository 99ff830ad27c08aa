package dev.readshape.engine.counter;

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

class BooksTest {
    private static final Key ONE = key(Value.of(1));
    private static final Key TEXT = key(Value.of("TR-1"));
    private static final Instant NOW = Instant.parse("2026-03-01T00:00:00Z");
    private static final Clock CLOCK = Clock.fixed(NOW, ZoneOffset.UTC);
    private static final Receipts.Receipt RECEIPT = Receipts.Receipt.of("tab-1", new TreeMap<>(Map.of(ONE, 3L)));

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
        Receipts receipts = new Receipts();
        for (int i = 0; i < Receipts.MOST; i++) {
            receipts.add(new Receipts.Receipt(new UUID(0, i), 0), 0);
        }
        long shortest = Receipts.SHORTEST_LIFE.toMillis();
        assertThat(receipts.hasRoom(shortest)).isFalse();
        assertThat(receipts.hasRoom(shortest + 1)).isTrue();

        receipts.add(RECEIPT, shortest + 1);
        assertThat(receipts.find(new UUID(0, 0), shortest + 1)).isNull();
        assertThat(receipts.find(new UUID(0, 1), shortest + 1)).isNotNull();
    }

    /** Every kind of entry, once under a checkpoint and once in the journal. */
    static void write(Path folder) throws IOException {
        try (Prevalence<Books> books =
                Prevalence.open(folder, Entry.definition().withClock(CLOCK))) {
            post(books, "checkpointed");
            books.checkpoint();
            post(books, "journalled");
        }
    }

    private static void post(Prevalence<Books> books, String counter) {
        Stream.<Entry>of(
                        new Entry.Identify(counter),
                        new Entry.Add(
                                counter,
                                List.of(new Tally.Sum(ONE, 1111, 4), new Tally.Sum(TEXT, -7, 2)),
                                List.of(RECEIPT)),
                        new Entry.Seal(counter, new Flush(new Mark(1, 11), Map.of(ONE, 1L))),
                        new Entry.Settle(counter, new Mark(1, 11), false),
                        new Entry.Seal(counter, new Flush(new Mark(2, 22), Map.of(ONE, 10L))),
                        new Entry.Settle(counter, new Mark(2, 22), false),
                        new Entry.Retire(counter, 1),
                        new Entry.Seal(counter, new Flush(new Mark(3, 33), Map.of(ONE, 100L))))
                .forEach(books::execute);
    }

    private static void assertHoldsWhatWasWritten(Path folder) throws IOException {
        try (Prevalence<Books> books = Prevalence.open(folder, Entry.definition())) {
            assertThat(books.query(Books::folderId)).isEqualTo("journalled");
            for (String counter : List.of("checkpointed", "journalled")) {
                Tally tally = books.query(state -> state.tally(counter));
                assertThat(List.of(
                                tally.owed(ONE), tally.owed(TEXT), tally.increments(TEXT), tally.flushedAfter(0, ONE)))
                        .containsExactly(1000L, -7L, 2L, 110L);
                assertThat(tally.settled()).isEqualTo(new Mark(2, 22));
                assertThat(tally.doubtful().map(Flush::mark)).contains(new Mark(3, 33));
                assertThat(tally.lastSequence()).isEqualTo(3);
                assertThat(tally.receipts.find(RECEIPT.id(), NOW.toEpochMilli()))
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
