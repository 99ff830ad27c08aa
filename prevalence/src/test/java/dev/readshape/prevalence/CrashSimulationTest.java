package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs one seeded story again and again, with a fault at its first I/O step, then its second, and so on to its end. */
class CrashSimulationTest {
    /** Syncs only on request, so that the seed decides what each commit holds. */
    private static final LedgerOptions OPTIONS =
            LedgerOptions.defaults().withSyncDelay(Duration.ofDays(1)).withRetryDelay(Duration.ofMillis(1));

    /** What a client knows: all that it sent, and how much of that was acknowledged. */
    private static final class Story {
        final SimulatedDisk disk;
        final Random random;
        final String label;
        List<String> sent = new ArrayList<>();
        int acknowledged;

        Story(long seed, int step) {
            disk = new SimulatedDisk(seed * 1000 + step);
            random = new Random(seed);
            label = "seed " + seed + ", step " + step;
        }

        /** Whatever recovery shows counts as acknowledged from then on. */
        Ledger recover() throws IOException {
            Lines found = new Lines();
            Ledger ledger = Ledger.open(disk, OPTIONS, found);
            assertThat(found.all.size()).as(label).isBetween(acknowledged, sent.size());
            assertThat(found.all).as(label).isEqualTo(sent.subList(0, found.all.size()));
            sent = found.all;
            acknowledged = sent.size();
            return ledger;
        }

        void work(Ledger ledger) throws IOException {
            for (int round = 0; round < 8; round++) {
                appendSome(ledger);
                if (round % 3 == 1) {
                    Checkpoint checkpoint = ledger.cut();
                    Checkpoint.Content content = Lines.content(sent);
                    appendSome(ledger);
                    sync(ledger);
                    if (random.nextInt(4) > 0) {
                        checkpoint.write(content);
                    }
                }
                sync(ledger);
            }
        }

        void appendSome(Ledger ledger) {
            for (int i = random.nextInt(3); i >= 0; i--) {
                String line = random.nextLong() + "x".repeat(random.nextInt(900));
                Lines.append(ledger, line);
                sent.add(line);
            }
        }

        void sync(Ledger ledger) {
            ledger.sync();
            acknowledged = sent.size();
        }

        boolean liveUntil(int steps) {
            disk.dieAfter(steps);
            try (Ledger ledger = recover()) {
                work(ledger);
            } catch (IOException | JournalFailedException e) {
                assertThat(e).as(label).hasMessageContaining("No space left");
            }
            disk.repair();
            return disk.faulted();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void aCrashAtAnyStepLosesNothingAcknowledged(long seed) throws IOException {
        int step = 0;
        for (boolean crashed = true; crashed; step++) {
            Story story = new Story(seed, step);
            crashed = story.liveUntil(step);
            // With odd seeds only the process dies at first, and leaves its unsynced writes to the next one.
            if (seed % 2 == 0) {
                story.disk.losePower();
            }
            story.liveUntil(story.random.nextInt(12));
            story.disk.losePower();
            story.liveUntil(story.random.nextInt(80));
            story.disk.losePower();
            story.recover().close();
        }
        assertThat(step).isGreaterThan(40);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aFullDiskAtAnyStepIsSurvivedWithoutARestart(long seed) throws Exception {
        int step = 0;
        for (boolean filled = true; filled; step++) {
            Story story = new Story(seed, step);
            Ledger ledger = story.recover();
            story.disk.fillAfter(step);
            try {
                story.work(ledger);
            } catch (IOException | JournalFailedException e) {
                assertThat(e).hasMessageContaining("No space left");
            }
            filled = story.disk.faulted();
            story.disk.repair();
            Eventually.holds(() -> ledger.failure().isEmpty() && ledger.syncedSequence() >= story.acknowledged);
            story.appendSome(ledger);
            story.sync(ledger);
            assertThat(story.disk.list()).as(story.label).noneMatch(name -> name.endsWith(".draft"));

            story.disk.dieAfter(0);
            assertThatThrownBy(ledger::close).isInstanceOf(IOException.class);
            story.disk.repair();
            story.disk.losePower();
            story.recover().close();
        }
        assertThat(step).isGreaterThan(30);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void partitionsKeepEveryAcknowledgedCommandOnce(long seed) throws IOException {
        int step = 0;
        for (boolean crashed = true; crashed; step++) {
            SimulatedDisk disk = new SimulatedDisk(seed * 1000 + step);
            Random random = new Random(seed);
            Map<String, List<String>> sent = new HashMap<>();
            Map<String, Integer> acknowledged = new HashMap<>();
            disk.dieAfter(step);
            try (Partitions<List<String>> partitions = Partitions.open(disk, Tally.DEFINITION, 2, OPTIONS)) {
                for (int i = 1; i <= 30; i++) {
                    String key = "key" + random.nextInt(5);
                    sent.computeIfAbsent(key, unused -> new ArrayList<>()).add("note" + i);
                    acknowledged.put(key, partitions.execute(key, new Tally.Note("note" + i)));
                    if (random.nextInt(4) == 0) {
                        assertThat(partitions.executeAsync(key, new Tally.Botch()))
                                .isCompletedExceptionally();
                    }
                    if (i % 11 == 0) {
                        partitions.checkpoint();
                    }
                }
            } catch (IOException | UncheckedIOException e) {
                assertThat(e).hasMessageContaining("No space left");
            }
            crashed = disk.faulted();
            disk.repair();
            disk.losePower();
            try (Partitions<List<String>> partitions = Partitions.open(disk, Tally.DEFINITION, 2, OPTIONS)) {
                for (String key : sent.keySet()) {
                    List<String> found = partitions.query(key, List::copyOf);
                    assertThat(found.size())
                            .as("step " + step)
                            .isGreaterThanOrEqualTo(acknowledged.getOrDefault(key, 0));
                    assertThat(found).as("step " + step).isEqualTo(sent.get(key).subList(0, found.size()));
                }
            }
        }
        assertThat(step).isGreaterThan(100);
    }
}
