package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
    @TempDir
    Path folder;

    private Ledger open(Lines lines) throws IOException {
        return Ledger.open(folder, LedgerOptions.defaults(), lines);
    }

    @Test
    void recoversTheCheckpointAndThenLaterRecords() throws IOException {
        String large = "é".repeat(700_000);
        try (Ledger ledger = open(new Lines())) {
            Lines.append(ledger, large);
            Checkpoint checkpoint = ledger.cut();
            Lines.append(ledger, "");
            checkpoint.write(Lines.content(List.of(large)));
            assertThat(ledger.whenSynced(Lines.append(ledger, large)).join()).isEqualTo(3);
        }
        Lines lines = new Lines();
        try (Ledger ledger = open(lines)) {
            assertThat(lines.all).containsExactly(large, "", large);
            assertThat(lines.restored).isEqualTo(1);
            assertThat(ledger.syncedSequence()).isEqualTo(3);
        }
        assertThat(Disk.local(folder).list())
                .containsExactlyInAnyOrder("lock", "checkpoint-000000000002", "journal-000000000002");
    }

    @Test
    void locksTheFolderUntilClosed() throws IOException {
        try (Ledger ledger = open(new Lines())) {
            Lines.append(ledger, "kept");
            assertThatThrownBy(() -> Ledger.openAfresh(folder, LedgerOptions.defaults()))
                    .isInstanceOf(FolderLockedException.class)
                    .hasMessageContaining(folder.toString());
        }
        try (Ledger ledger = open(new Lines())) {
            assertThat(ledger.appendedSequence()).isEqualTo(1);
        }
        try (Ledger ledger = Ledger.openAfresh(folder, LedgerOptions.defaults())) {
            assertThat(ledger.appendedSequence()).isZero();
        }
    }

    @Test
    void anInterruptedThreadStillCheckpointsAndCloses() throws IOException {
        try (Ledger ledger = open(new Lines())) {
            Thread.currentThread().interrupt();
            Lines.append(ledger, "kept");
            ledger.cut().write(Lines.content(List.of("kept")));
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        Lines lines = new Lines();
        open(lines).close();
        assertThat(lines.restored).isEqualTo(1);
    }

    @Test
    void aLazyLedgerSyncsUnasked() throws Exception {
        LedgerOptions options = LedgerOptions.defaults().withSyncDelay(Duration.ofMillis(20));
        try (Ledger ledger = Ledger.openAfresh(folder, options)) {
            Lines.append(ledger, "nobody waits");
            Eventually.holds(() -> ledger.syncedSequence() == 1);
        }
    }

    @Test
    void appendsWaitWhileTheBufferIsFull() throws Exception {
        SimulatedDisk disk = new SimulatedDisk(1);
        try (Ledger ledger = Ledger.openAfresh(disk, LedgerOptions.defaults().withBufferBytes(1000))) {
            Thread writer = new Thread(() -> IntStream.range(0, 50).forEach(i -> ledger.append(new byte[96])));
            synchronized (disk) {
                writer.start();
                Eventually.holds(() -> ledger.appendedSequence() >= 10 && writer.getState() == Thread.State.WAITING);
                assertThat(ledger.appendedSequence()).isEqualTo(10);
            }
            writer.join();
            assertThat(ledger.appendedSequence()).isEqualTo(50);
        }
    }

    @Test
    void aCheckpointIsDueByTheSizeOfTheJournalAcrossRestarts() throws IOException {
        LedgerOptions options = LedgerOptions.defaults().withCheckpointBytes(1000);
        try (Ledger ledger = Ledger.openAfresh(folder, options)) {
            ledger.append(new byte[600]);
            assertThat(ledger.checkpointDue()).isFalse();
        }
        try (Ledger ledger = Ledger.open(folder, options, new Lines())) {
            ledger.append(new byte[600]);
            assertThat(ledger.checkpointDue()).isTrue();
            ledger.cut().write(out -> {});
            assertThat(ledger.checkpointDue()).isFalse();
        }
    }

    @Test
    void numbersAndBuffersCrossTheBlocksOfACheckpoint() throws IOException {
        byte[] slab = new byte[3 * CheckpointOutput.BLOCK_BYTES + 5];
        new Random(1).nextBytes(slab);
        try (Ledger ledger = open(new Lines())) {
            ledger.cut().write(out -> {
                out.write(ByteBuffer.wrap(slab));
                for (int i = 0; i < 100_000; i++) {
                    out.writeInt(i);
                    out.writeLong(-i);
                    out.writeBoolean(i % 2 == 0);
                }
            });
        }
        ByteBuffer offHeap = ByteBuffer.allocateDirect(slab.length);
        Ledger.Recovery recovery = new Ledger.Recovery() {
            @Override
            public void restore(Input in) throws IOException {
                in.readFully(offHeap);
                for (int i = 0; i < 100_000; i++) {
                    assertThat(List.of(in.readInt(), in.readLong(), in.readBoolean()))
                            .isEqualTo(List.of(i, (long) -i, i % 2 == 0));
                }
                assertThatThrownBy(in::readInt).isInstanceOf(EOFException.class);
            }

            @Override
            public void replay(long sequence, Input record) {
                throw new AssertionError("nothing was appended");
            }
        };
        Ledger.open(folder, LedgerOptions.defaults(), recovery).close();
        assertThat(offHeap.flip()).isEqualTo(ByteBuffer.wrap(slab));
    }
}
