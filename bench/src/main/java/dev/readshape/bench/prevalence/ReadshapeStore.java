package dev.readshape.bench.prevalence;

import dev.readshape.prevalence.Codec;
import dev.readshape.prevalence.Command;
import dev.readshape.prevalence.Definition;
import dev.readshape.prevalence.Disk;
import dev.readshape.prevalence.LedgerOptions;
import dev.readshape.prevalence.Output;
import dev.readshape.prevalence.Prevalence;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Takes no checkpoints, as Prevayler takes none, so that both replay every command. */
class ReadshapeStore implements Store {
    private static final Definition<Documents> DEFINITION = Definition.of(
                    Documents::new, Codec.of((documents, out) -> noCheckpoints(), in -> noCheckpoints()))
            .withCommand(1, Put.class, Codec.of(Put::write, in -> new Put(in.readString(), in.readBytes())));

    final Prevalence<Documents> prevalence;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Put(String key, byte[] document) implements Command<Documents, Long> {
        static Put numbered(int command) {
            return new Put(Documents.key(command), Documents.document(command));
        }

        void write(Output out) {
            out.writeString(key);
            out.writeBytes(document);
        }

        @Override
        public Long apply(Documents documents, Instant now) {
            return documents.put(key, document);
        }
    }

    ReadshapeStore(Path folder) throws IOException {
        prevalence = Prevalence.open(
                Disk.local(folder), DEFINITION, LedgerOptions.defaults().withCheckpointBytes(Long.MAX_VALUE));
    }

    private static Documents noCheckpoints() {
        throw new UnsupportedOperationException("this comparison takes no checkpoints");
    }

    @Override
    public void put(int command) {
        prevalence.execute(Put.numbered(command));
    }

    @Override
    public boolean reflects(int commands) {
        return prevalence.query(documents -> documents.reflects(commands));
    }

    @Override
    public void close() throws IOException {
        prevalence.close();
    }

    /** Keeps the same number in flight with futures: each client sends its next command when its last is synced. */
    static final class WithFutures extends ReadshapeStore {
        WithFutures(Path folder) throws IOException {
            super(folder);
        }

        @Override
        public void putAll(int commands, int inFlight) {
            AtomicInteger next = new AtomicInteger();
            List<CompletableFuture<Void>> clients = Stream.generate(CompletableFuture<Void>::new)
                    .limit(inFlight)
                    .toList();
            clients.forEach(client -> send(next, commands, client));
            clients.forEach(CompletableFuture::join);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // A failure is passed to done.
        private void send(AtomicInteger next, int commands, CompletableFuture<Void> done) {
            int command = next.getAndIncrement();
            if (command >= commands) {
                done.complete(null);
                return;
            }
            prevalence.executeAsync(Put.numbered(command)).whenComplete((puts, failure) -> {
                if (failure == null) {
                    send(next, commands, done);
                } else {
                    done.completeExceptionally(failure);
                }
            });
        }
    }
}
