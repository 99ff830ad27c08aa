package dev.readshape.server.resp;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.Connection;
import dev.readshape.server.Limits;
import dev.readshape.server.ReadBuffer;
import dev.readshape.server.Traffic;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One Redis client. A command sees the effect of all before it, so it waits for their replies. The exception is a run
 * of increments, which are under way together and share a sync.
 */
final class RespConnection extends Connection {
    private static final int MOST_UNDER_WAY = 1024;

    private static final int REPLY_BYTES = 256;
    private static final int MOST_RUN_BYTES = MOST_UNDER_WAY * REPLY_BYTES;

    /** Pools keep connections for as long as they like, and fail a call on one that was closed, as Redis never does. */
    private static final Duration FOREVER = Duration.ofSeconds(Long.MAX_VALUE);

    private record Pending(CompletableFuture<?> ready, Runnable write, long bytes) {}

    private final Commands commands;
    private final CommandReader reader = new CommandReader();
    private final RespSession session;
    private final Queue<Pending> pending = new ArrayDeque<>(1);
    private long pendingBytes;
    private boolean onlyIncrementsPending;
    private boolean awaitingFirst;
    /** A command that has been read, and waits for its turn. */
    private CommandReader.@Nullable Words next;

    private @Nullable ReadshapeException protocolError;

    RespConnection(Channel channel, Traffic traffic, Commands commands, boolean authenticated) {
        super(channel, traffic);
        this.commands = commands;
        this.session = new RespSession(this, this::defer, authenticated);
    }

    @Override
    protected boolean step(ReadBuffer input) {
        Pending first = pending.peek();
        if (first != null && first.ready().isDone()) {
            pendingBytes -= pending.remove().bytes();
            answer(first.write());
            return true;
        }
        if (startNext(input)) {
            return true;
        }
        if (first != null && !awaitingFirst) {
            awaitingFirst = true;
            after(first.ready(), (result, failure) -> awaitingFirst = false);
        } else if (first == null && protocolError != null) {
            throw protocolError;
        }
        return false;
    }

    @Override
    protected boolean isAnswering() {
        return !pending.isEmpty() || next != null;
    }

    @Override
    protected long retainedBytes() {
        return reader.retainedBytes() + pendingBytes + nextBytes();
    }

    @Override
    protected Duration idleLimit() {
        Limits limits = traffic().limits();
        return session.mayUseEverything() ? FOREVER : session.authenticated ? limits.idle() : limits.stall();
    }

    @Override
    protected boolean readsAhead() {
        return session.mayUseEverything();
    }

    @Override
    protected void explain(ReadshapeException refusal) {
        session.reply.failure(refusal);
    }

    private boolean startNext(ReadBuffer input) {
        if (next == null && protocolError == null && (pending.isEmpty() || onlyIncrementsPending)) {
            boolean runsAllowed = session.mayUseEverything() && !session.inTransaction && reader.isBetweenCommands();
            if (runsAllowed && ((pending.isEmpty() && answerGets(input)) || startIncrements(input))) {
                return true;
            }
            readNext(input);
        }
        CommandReader.Words words = next;
        if (words == null) {
            return false;
        }
        RespCommand command = commands.find(words.list().get(0));
        boolean increment = command.kind() == RespCommand.Kind.INCREMENT;
        if (!pending.isEmpty() && !(increment && hasRoomForMore(words))) {
            return false;
        }
        noteProgress();
        traffic().redisCommands().increment();
        onlyIncrementsPending = increment;
        start(command, words);
        next = null;
        if (session.leaving) {
            hangUp();
        }
        return true;
    }

    private boolean startIncrements(ReadBuffer input) {
        boolean hasRoom = pendingBytes < MOST_RUN_BYTES && traffic().input().hasRoomFor(MOST_RUN_BYTES);
        IncrementRun run = hasRoom ? commands.readIncrements(input) : null;
        if (run == null) {
            return false;
        }
        noteProgress();
        traffic().redisCommands().add(run.size());
        onlyIncrementsPending = true;
        pending.add(new Pending(run.start(executor()), () -> run.reply(session.reply), run.bytes()));
        pendingBytes += run.bytes();
        return true;
    }

    private boolean answerGets(ReadBuffer input) {
        int answered = commands.answerGets(input, session);
        if (answered > 0) {
            noteProgress();
            traffic().redisCommands().add(answered);
            onlyIncrementsPending = false;
        }
        return answered > 0;
    }

    private void readNext(ReadBuffer input) {
        try {
            next = reader.read(input, session.authenticated);
        } catch (ReadshapeException e) {
            protocolError = e;
        }
    }

    private long nextBytes() {
        return next == null ? 0 : next.bytes();
    }

    private boolean hasRoomForMore(CommandReader.Words words) {
        return pending.size() < MOST_UNDER_WAY && traffic().input().hasRoomFor(retainedBytes() + words.bytes());
    }

    private void start(RespCommand command, CommandReader.Words words) {
        int mark = output().length();
        try {
            requireRoomToKeep(words.bytes());
            commands.run(command, session, words.list());
        } catch (RuntimeException | OutOfMemoryError e) {
            output().truncate(mark);
            defer(CompletableFuture.completedFuture(true), 0, () -> session.fail(e));
        }
    }

    private void answer(Runnable write) {
        int mark = output().length();
        try {
            write.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            output().truncate(mark);
            session.fail(e);
        }
    }

    private void defer(CompletableFuture<?> ready, long heldBytes, Runnable write) {
        if (pending.isEmpty() && ready.isDone()) {
            answer(write);
            return;
        }
        long bytes = REPLY_BYTES + nextBytes() + heldBytes;
        if (heldBytes > 0) {
            requireRoomToKeep(bytes);
        }
        pending.add(new Pending(ready, write, bytes));
        pendingBytes += bytes;
    }
}
