package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Many small states, one for each key, over one journal. Each behaves as a {@link Prevalence} does, and different keys
 * run in parallel. A state is loaded on first use, and evicted to disk when it has been idle longest and room is needed.
 *
 * <p>A checkpoint holds every partition with the last record applied to it. It stops one partition at a time, so some
 * run ahead of the cut; replay skips what each has already seen.
 */
public final class Partitions<S> implements Closeable {
    public static final int MAX_KEY_LENGTH = 1024;

    private final Definition<S> definition;
    private final ScratchFile scratch;
    private final LoadedPartitions<S> loaded;
    private final Ledger ledger;
    private final Executor<S> executor;

    private Partitions(Disk disk, Definition<S> definition, LedgerOptions options, int maxInMemory, ScratchFile scratch)
            throws IOException {
        this.definition = definition;
        this.scratch = scratch;
        this.loaded = new LoadedPartitions<>(definition, scratch, maxInMemory, key -> sequence -> load(key, sequence));
        this.ledger = Ledger.open(disk, options, new Rebuild());
        this.executor = new Executor<>(definition, ledger, this::writeCheckpoint);
    }

    /**
     * Recovers the folder's partitions. Throws as {@link Ledger#open} does.
     *
     * @param maxInMemory how many states to keep loaded; exceeded only if more than that are in use at once
     */
    public static <S> Partitions<S> open(Path folder, Definition<S> definition, int maxInMemory) throws IOException {
        return open(Disk.local(folder), definition, maxInMemory, LedgerOptions.defaults());
    }

    public static <S> Partitions<S> open(Disk disk, Definition<S> definition, int maxInMemory, LedgerOptions options)
            throws IOException {
        if (maxInMemory < 1) {
            throw new IllegalArgumentException("maxInMemory must be positive, not " + maxInMemory);
        }
        ScratchFile scratch = new ScratchFile(disk);
        Partitions<S> partitions =
                Cleanup.onFailure(scratch, () -> new Partitions<>(disk, definition, options, maxInMemory, scratch));
        partitions.executor.start();
        return partitions;
    }

    /** As {@link Prevalence#execute}. A key not seen before starts with the empty state. */
    public <R extends @Nullable Object> R execute(String key, Command<S, R> command) {
        return executor.await(() -> executeAsync(key, command));
    }

    /** As {@link Prevalence#executeAsync}. */
    public <R extends @Nullable Object> CompletableFuture<R> executeAsync(String key, Command<S, R> command) {
        return executor.execute(access(key), key, command);
    }

    /** As {@link Prevalence#query}. It waits for this partition's commands alone. */
    public <R extends @Nullable Object> R query(String key, Function<? super S, R> query) {
        return executor.await(() -> queryAsync(key, query));
    }

    public <R extends @Nullable Object> CompletableFuture<R> queryAsync(String key, Function<? super S, R> query) {
        return executor.query(access(key), query);
    }

    /** As {@link Prevalence#queryUnsynced}. */
    public <R extends @Nullable Object> R queryUnsynced(String key, Function<? super S, R> query) {
        return executor.queryUnsynced(access(key), query);
    }

    /** The keys on which a command has succeeded. */
    public Set<String> keys() {
        Set<String> keys = loaded.keys();
        ledger.sync();
        return keys;
    }

    /** Writes a checkpoint now, due or not. */
    public void checkpoint() throws IOException {
        executor.checkpoint();
    }

    /** Syncs the journal and unlocks the folder. */
    @Override
    public void close() throws IOException {
        executor.requireFreeToWait();
        Cleanup.closeAll(executor, scratch);
    }

    private Executor.Access<S> access(String key) {
        return new Executor.Access<>() {
            @Override
            public <T> T visit(Executor.Step<S, T> step) throws IOException {
                if (key.length() > MAX_KEY_LENGTH) {
                    throw new IllegalArgumentException(
                            "A key may have " + MAX_KEY_LENGTH + " characters, not " + key.length());
                }
                return loaded.visit(key, step);
            }
        };
    }

    private void writeCheckpoint() throws IOException {
        ledger.cut().write(out -> {
            loaded.saveAll();
            FileLayout.PARTITIONS.write(out);
            for (String key : scratch.keys()) {
                LockedState.Version<byte[]> saved = Objects.requireNonNull(scratch.get(key));
                out.writeString(key);
                out.writeLong(saved.sequence());
                out.writeBytes(saved.state());
            }
        });
    }

    private LockedState.Version<S> load(String key, long wantedSequence) throws IOException {
        LockedState.Version<byte[]> saved = scratch.get(key);
        S state = saved == null ? definition.emptyState() : definition.readState(new Input(saved.state()));
        long savedSequence = saved == null ? 0 : saved.sequence();
        // The scratch file is behind only when a command has thrown halfway and the state in memory was dropped.
        if (savedSequence < wantedSequence) {
            ledger.checkpoints.replay((sequence, record) -> {
                if (sequence > savedSequence && readKey(record).equals(key)) {
                    definition.replay(state, sequence, record);
                }
            });
        }
        return new LockedState.Version<>(state, Math.max(savedSequence, wantedSequence));
    }

    private static String readKey(Input record) throws IOException {
        FileLayout.PARTITIONS.expect(record);
        return record.readString();
    }

    private final class Rebuild implements Ledger.Recovery {
        @Override
        public void restore(Input checkpoint) throws IOException {
            FileLayout.PARTITIONS.expect(checkpoint);
            while (!checkpoint.atEnd()) {
                String key = checkpoint.readString();
                long sequence = checkpoint.readLong();
                byte[] state = checkpoint.readBytes();
                scratch.put(key, sequence, state, state.length);
            }
        }

        @Override
        public void replay(long sequence, Input record) throws IOException {
            String key = readKey(record);
            if (sequence > scratch.sequence(key)) {
                loaded.visit(key, locked -> locked.replay(definition, sequence, record));
            }
        }
    }
}
