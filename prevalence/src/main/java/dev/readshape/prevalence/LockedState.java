package dev.readshape.prevalence;

import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One state and its locks. Commands and saves take turns. Only a command also locks readers out, so no reader ever
 * queues behind a command that is waiting for a save. Lock order: {@code turn}, {@code access}, the journal's own.
 */
final class LockedState<S> {
    private final ReentrantLock turn = new ReentrantLock();
    private final ReentrantReadWriteLock access = new ReentrantReadWriteLock();
    private final Loader<S> loader;

    /** Null before its first use, and after a command has thrown halfway. */
    private @Nullable S state;

    private volatile long sequence;

    /** A state, and the last record applied to it. */
    record Version<S>(S state, long sequence) {}

    interface Loader<S> {
        /** Builds the newest state, which reflects at least the record {@code sequence}. */
        Version<S> load(long sequence) throws IOException;
    }

    interface Change<S, R extends @Nullable Object> {
        /** Throws without having touched the state, or lets {@link #apply} go ahead. */
        void validate(S state);

        /** Changes the state and journals the change. */
        Outcome.Returned<R> apply(S state);
    }

    LockedState(Loader<S> loader) {
        this.loader = loader;
    }

    LockedState(Loader<S> loader, Version<S> version) {
        this(loader);
        state = version.state;
        sequence = version.sequence;
    }

    long sequence() {
        return sequence;
    }

    <R extends @Nullable Object> Outcome<R> change(Change<S, R> change) throws IOException {
        try (Turn held = takeTurn()) {
            S current = held.state();
            try {
                change.validate(current);
            } catch (RuntimeException refusal) {
                return new Outcome.Threw<>(sequence, refusal);
            }
            access.writeLock().lock();
            try {
                state = null;
                Outcome.Returned<R> returned = change.apply(current);
                sequence = returned.sequence();
                state = current;
                return returned;
            } catch (Throwable failure) {
                return new Outcome.Threw<>(sequence, failure);
            } finally {
                access.writeLock().unlock();
            }
        }
    }

    /** Applies a record during recovery, before there are readers. */
    LockedState<S> replay(Definition<S> definition, long recordSequence, Input record) throws IOException {
        try (Turn held = takeTurn()) {
            definition.replay(held.state(), recordSequence, record);
            sequence = recordSequence;
            return this;
        }
    }

    <R extends @Nullable Object> Outcome<R> read(Function<? super S, R> query) throws IOException {
        while (true) {
            access.readLock().lock();
            try {
                if (state != null) {
                    return new Outcome.Returned<>(sequence, query.apply(state));
                }
            } catch (RuntimeException failure) {
                return new Outcome.Threw<>(sequence, failure);
            } finally {
                access.readLock().unlock();
            }
            try (Turn held = takeTurn()) {
                held.state();
            }
        }
    }

    /** Keeps commands waiting, but not readers. */
    Turn takeTurn() {
        turn.lock();
        return new Turn();
    }

    final class Turn implements AutoCloseable {
        private boolean held = true;

        S state() throws IOException {
            S current = state;
            if (current != null) {
                return current;
            }
            Version<S> loaded = loader.load(sequence);
            access.writeLock().lock();
            try {
                sequence = loaded.sequence;
                state = loaded.state;
            } finally {
                access.writeLock().unlock();
            }
            return loaded.state;
        }

        /** Gives the turn up, if that has not been done already. */
        void end() {
            if (held) {
                held = false;
                turn.unlock();
            }
        }

        @Override
        public void close() {
            end();
        }
    }
}
