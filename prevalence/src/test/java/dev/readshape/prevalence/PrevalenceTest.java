package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PrevalenceTest {
    private static final LedgerOptions OPTIONS = LedgerOptions.defaults().withRetryDelay(Duration.ofMillis(1));

    private final SimulatedDisk disk = new SimulatedDisk(1);

    private Prevalence<List<String>> open(Definition<List<String>> definition) throws IOException {
        return Prevalence.open(disk, definition, OPTIONS);
    }

    private List<String> recovered() throws IOException {
        try (Prevalence<List<String>> notes = open(Tally.DEFINITION)) {
            return notes.query(List::copyOf);
        }
    }

    @Test
    void replayUsesTheTimeOfTheFirstRun() throws IOException {
        InstantSource clock = InstantSource.fixed(Instant.parse("2001-02-03T04:05:06.007Z"));
        try (Prevalence<List<String>> notes = open(Tally.DEFINITION.withClock(clock))) {
            notes.execute(new Tally.Stamp());
        }
        assertThat(recovered()).containsExactly("2001-02-03T04:05:06.007Z");
    }

    @Test
    void aCommandThatThrowsLeavesNoTrace() throws IOException {
        try (Prevalence<List<String>> notes = open(Tally.DEFINITION)) {
            notes.execute(new Tally.Note("checkpointed"));
            notes.checkpoint();
            notes.execute(new Tally.Note("synced"));
            assertThatThrownBy(() -> notes.execute(new Tally.Note("synced"))).hasMessage("already noted");
            assertThatThrownBy(() -> notes.execute(new Tally.Botch())).isInstanceOf(ArithmeticException.class);
            notes.checkpoint();
            assertThat(notes.execute(new Tally.Note("after"))).isEqualTo(3);
        }
        assertThat(recovered()).containsExactly("checkpointed", "synced", "after");
    }

    @Test
    void nothingUnsyncedIsToldAndUndoKeepsIt() throws IOException {
        try (Prevalence<List<String>> notes = open(Tally.DEFINITION)) {
            List<CompletableFuture<?>> told = new ArrayList<>();
            // Holding the disk's monitor keeps the journal's thread from writing.
            synchronized (disk) {
                told.add(notes.executeAsync(new Tally.Note("unsynced")));
                told.add(notes.executeAsync(new Tally.Botch()));
                told.add(notes.executeAsync(new Tally.Note("unsynced")));
                told.add(notes.queryAsync(List::size));
                assertThat(notes.<List<String>>queryUnsynced(List::copyOf)).containsExactly("unsynced");
                assertThat(told).noneMatch(CompletableFuture::isDone);
            }
            assertThatThrownBy(told.get(2)::join).hasRootCauseMessage("already noted");
            assertThat(told.get(3).join()).isEqualTo(1);
        }
    }

    @Test
    void aFullDiskRefusesCommandsUntilThereIsSpace() throws Exception {
        try (Prevalence<List<String>> notes = open(Tally.DEFINITION)) {
            disk.fillAfter(0);
            assertThatThrownBy(() -> notes.execute(new Tally.Note("in doubt")))
                    .isInstanceOfSatisfying(
                            JournalFailedException.class,
                            e -> assertThat(e.inDoubt()).isTrue());
            assertThatThrownBy(() -> notes.execute(new Tally.Note("refused")))
                    .isInstanceOfSatisfying(
                            JournalFailedException.class,
                            e -> assertThat(e.inDoubt()).isFalse());
            assertThatThrownBy(() -> notes.query(List::size)).isInstanceOf(JournalFailedException.class);
            disk.repair();
            Eventually.holds(() -> !notes.queryAsync(List::size).isCompletedExceptionally());
            notes.execute(new Tally.Note("later"));
        }
        assertThat(recovered()).containsExactly("in doubt", "later");
    }

    @Test
    void queriesRunWhileACheckpointHoldsACommandUp() throws Exception {
        CompletableFuture<Void> encoding = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        Codec<List<String>> slow = Codec.of(
                (state, out) -> {
                    encoding.complete(null);
                    release.join();
                },
                in -> new ArrayList<>());
        Definition<List<String>> definition = Definition.of(ArrayList::new, slow)
                .withCommand(1, Tally.Stamp.class, Codec.of((stamp, out) -> {}, in -> new Tally.Stamp()));
        try (Prevalence<List<String>> notes = Prevalence.open(disk, definition, OPTIONS.withCheckpointBytes(1))) {
            notes.execute(new Tally.Stamp());
            encoding.join();
            Thread writer = new Thread(() -> notes.execute(new Tally.Stamp()));
            writer.start();
            Eventually.holds(() -> writer.getState() == Thread.State.WAITING);
            assertThat(notes.<Integer>query(List::size)).isEqualTo(1);
            release.complete(null);
            writer.join();
        }
    }

    @Test
    void timeAloneBringsACheckpoint() throws Exception {
        LedgerOptions options = OPTIONS.withCheckpointInterval(Duration.ofMillis(30));
        try (Prevalence<List<String>> notes = Prevalence.open(disk, Tally.DEFINITION, options)) {
            notes.execute(new Tally.Note("one"));
            Eventually.holds(() -> !disk.list().contains("journal-000000000001"));
        }
        assertThat(recovered()).containsExactly("one");
    }

    @Test
    void misuseIsRefusedBeforeItReachesTheJournal() throws IOException {
        record Lossy() implements Command<List<String>, Boolean> {
            @Override
            public Boolean apply(List<String> notes, Instant now) {
                return notes.add("lossy");
            }
        }
        Codec<Lossy> lossy = Codec.of((command, out) -> out.writeInt(1), in -> new Lossy());
        assertThatThrownBy(() -> Tally.DEFINITION.withCommand(1, Lossy.class, lossy))
                .hasMessageContaining("has tag 1");
        Prevalence<List<String>> notes = open(Tally.DEFINITION.withCommand(9, Lossy.class, lossy));
        try (notes) {
            assertThatThrownBy(() -> notes.execute(new Lossy())).hasMessageContaining("reads less than was written");
            assertThatThrownBy(() -> notes.execute((state, now) -> 1)).hasMessageContaining("has no codec");
            assertThatThrownBy(() -> notes.execute(new Tally.Note("a" + (char) 0xD800)))
                    .hasMessageContaining("surrogate");
            assertThatThrownBy(() -> notes.query(state -> notes.execute(new Tally.Stamp())))
                    .hasMessageContaining("cannot start another");
            CompletableFuture<Boolean> blockingCallback;
            synchronized (disk) {
                blockingCallback =
                        notes.executeAsync(new Tally.Note("🙂")).thenApply(size -> notes.execute(new Tally.Stamp()));
            }
            assertThatThrownBy(blockingCallback::join).hasMessageContaining("cannot wait");
        }
        assertThatThrownBy(() -> notes.execute(new Tally.Stamp())).hasMessageContaining("is closed");
        assertThatThrownBy(() -> Partitions.open(disk, Tally.DEFINITION, 1, OPTIONS))
                .hasMessageContaining("another kind");
        assertThat(recovered()).containsExactly("🙂");
    }
}
