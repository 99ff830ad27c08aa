package dev.readshape.bench.prevalence;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Ledger;
import dev.readshape.prevalence.LedgerOptions;
import dev.readshape.testkit.TempFolder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A checkpoint of memory off the heap, beside the same bytes in a plain file. Both read from the page cache. */
public final class CheckpointComparison implements Comparison {
    private static final int SLAB_BYTES = 1_000_000;

    /** The plain file has no checksums, so it is a ceiling and not a rival. */
    private static final double GOAL = 0.5;

    private final ByteBuffer written = ByteBuffer.allocateDirect(SLAB_BYTES);
    private final ByteBuffer read = ByteBuffer.allocateDirect(SLAB_BYTES);

    private interface Step {
        void run(Path folder, int slabs) throws IOException;
    }

    @Override
    public String name() {
        return "checkpoint";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int slabs = bench.scale(1_000_000) / 1_000;
        byte[] noise = new byte[SLAB_BYTES];
        new Random(1).nextBytes(noise);
        written.put(noise);
        bench.contest(Metric.rate("Checkpoint written and synced", "MB/s"), Metric.rate("Checkpoint restored", "MB/s"))
                .readshape(trial(slabs, this::writeCheckpoint, this::readCheckpoint))
                .peer("A plain file", trial(slabs, this::writePlain, this::readPlain), GOAL, GOAL)
                .run();
    }

    private Trial trial(int slabs, Step write, Step restore) {
        return () -> {
            try (TempFolder folder = new TempFolder("checkpoint")) {
                read.clear().put(new byte[SLAB_BYTES]);
                List<Double> rates = new ArrayList<>();
                for (Step step : List.of(write, restore)) {
                    Stopwatch stopwatch = Stopwatch.start();
                    step.run(folder.path(), slabs);
                    rates.add(slabs / stopwatch.seconds());
                }
                Trial.check(read.clear().equals(written.clear()), "the bytes read differ from those written");
                return rates;
            }
        };
    }

    private void writeCheckpoint(Path folder, int slabs) throws IOException {
        try (Ledger ledger = Ledger.openAfresh(folder, LedgerOptions.defaults())) {
            ledger.cut().write(out -> {
                for (int slab = 0; slab < slabs; slab++) {
                    out.write(written.clear());
                }
            });
        }
    }

    private void readCheckpoint(Path folder, int slabs) throws IOException {
        Ledger.Recovery recovery = new Ledger.Recovery() {
            @Override
            public void restore(Input checkpoint) throws IOException {
                for (int slab = 0; slab < slabs; slab++) {
                    checkpoint.readFully(read.clear());
                }
            }

            @Override
            public void replay(long sequence, Input record) {
                throw new IllegalStateException("nothing was appended");
            }
        };
        Ledger.open(folder, LedgerOptions.defaults(), recovery).close();
    }

    private void writePlain(Path folder, int slabs) throws IOException {
        try (FileChannel file =
                FileChannel.open(folder.resolve("plain"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            for (int slab = 0; slab < slabs; slab++) {
                Trial.check(file.write(written.clear()) == SLAB_BYTES, "a short write");
            }
            file.force(false);
        }
    }

    private void readPlain(Path folder, int slabs) throws IOException {
        try (FileChannel file = FileChannel.open(folder.resolve("plain"))) {
            for (int slab = 0; slab < slabs; slab++) {
                Trial.check(file.read(read.clear()) == SLAB_BYTES, "a short read");
            }
        }
    }
}
