package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionsTest {
    private static final int BALLAST_BYTES = 64 << 10;

    @TempDir
    Path folder;

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // Both levels of future are awaited.
    void commandsEvictionsUndoAndCheckpointsRaceSafely() throws Exception {
        LedgerOptions options =
                LedgerOptions.defaults().withCheckpointBytes(2000).withBufferBytes(1000);
        Map<String, Map<Integer, String>> acknowledged = new HashMap<>();
        ExecutorService clients = Executors.newFixedThreadPool(6);
        try (Partitions<List<String>> partitions = Partitions.open(Disk.local(folder), Tally.DEFINITION, 3, options)) {
            List<Future<CompletableFuture<?>>> sent = new ArrayList<>();
            Random random = new Random(1);
            for (int i = 0; i < 6000; i++) {
                String key = "key" + random.nextInt(25);
                String text = "note" + i;
                Map<Integer, String> notes = acknowledged.computeIfAbsent(key, unused -> new ConcurrentHashMap<>());
                boolean botch = i % 50 == 0;
                sent.add(clients.submit(() -> botch
                        ? partitions.executeAsync(key, new Tally.Botch()).exceptionally(failure -> null)
                        : partitions
                                .executeAsync(key, new Tally.Note(text))
                                .thenAccept(size -> notes.put(size, text))));
            }
            for (Future<CompletableFuture<?>> command : sent) {
                command.get().join();
            }
        } finally {
            clients.shutdown();
        }
        assertThat(acknowledged.values().stream().mapToInt(Map::size).sum()).isEqualTo(5880);
        assertThat(Disk.local(folder).list()).hasSize(3).doesNotContain("journal-000000000001");
        try (Partitions<List<String>> partitions = Partitions.open(folder, Tally.DEFINITION, 3)) {
            assertThat(partitions.<Integer>query("stranger", List::size)).isZero();
            assertThat(partitions.keys()).isEqualTo(acknowledged.keySet());
            acknowledged.forEach((key, notes) -> assertThat(partitions.<List<String>>query(key, List::copyOf))
                    .containsExactlyElementsOf(new TreeMap<>(notes).values()));
        }
    }

    @Test
    void evictionLeavesOtherFilesInTheFolderAlone() throws Exception {
        Path file = Files.writeString(folder.resolve("shelf"), "mine");
        try (Partitions<List<String>> partitions = Partitions.open(folder, Tally.DEFINITION, 1)) {
            for (int i = 0; i < 20; i++) {
                partitions.execute("key" + i, new Tally.Note("one"));
            }
        }
        assertThat(file).hasContent("mine");
    }

    @Test
    void aBusyPartitionHoldsUpNoOther() throws Exception {
        try (Partitions<List<String>> partitions = Partitions.open(folder, Tally.DEFINITION, 1)) {
            int size = partitions.query(
                    "busy",
                    notes -> CompletableFuture.supplyAsync(() -> partitions.execute("other", new Tally.Note("one")))
                            .join());
            assertThat(size).isEqualTo(1);
        }
    }

    @Test
    void aHundredThousandFitInAHeapThatHoldsAThousand() throws Exception {
        String java = ProcessHandle.current().info().command().orElseThrow();
        Process child = new ProcessBuilder(
                        java,
                        "-Xmx64m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Crowd.class.getName(),
                        folder.toString())
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip())
                    .isEqualTo("sum " + 100_000L * 100_001 / 2);
        } finally {
            child.destroyForcibly();
        }
    }

    /** Each state takes 64 KiB of a 64 MiB heap. */
    static final class Crowd {
        record Store(long value) implements Command<long[], Long> {
            @Override
            public Long apply(long[] state, Instant now) {
                state[0] += value;
                return state[0];
            }
        }

        private static long[] state(long value) {
            long[] state = new long[BALLAST_BYTES / Long.BYTES];
            state[0] = value;
            return state;
        }

        public static void main(String[] args) throws IOException {
            Definition<long[]> definition = Definition.of(
                            () -> state(0),
                            Codec.<long[]>of((state, out) -> out.writeLong(state[0]), in -> state(in.readLong())))
                    .withCommand(
                            1,
                            Store.class,
                            Codec.of((store, out) -> out.writeLong(store.value), in -> new Store(in.readLong())));
            try (Partitions<long[]> partitions = Partitions.open(Path.of(args[0]), definition, 20)) {
                for (int i = 1; i <= 100_000; i++) {
                    CompletableFuture<Long> stored = partitions.executeAsync("customer" + i, new Store(i));
                    if (i == 80_000) {
                        stored.join();
                        partitions.checkpoint();
                    }
                }
            }
            try (Partitions<long[]> partitions = Partitions.open(Path.of(args[0]), definition, 20)) {
                System.out.println("sum "
                        + partitions.keys().stream()
                                .mapToLong(key -> partitions.query(key, state -> state[0]))
                                .sum());
            }
        }
    }
}
