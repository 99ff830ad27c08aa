package dev.readshape.server;

import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One client, whatever its protocol. All of it runs on the client's event loop.
 *
 * <p>The protocol takes steps, each of which consumes input or adds output. Both buffers are the loop's, so a client
 * that sends whole requests and reads their answers holds no memory, and all that one read asked for goes out in one
 * write. No step is taken while the client is behind with its reading, and nothing is read while input is waiting for a
 * step, unless the protocol {@linkplain #readsAhead reads ahead}. What a client does hold is charged to the {@link Traffic}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
public abstract class Connection extends ChannelInboundHandlerAdapter {

    private static final System.Logger LOG = System.getLogger(Connection.class.getName());
    private static final int WRITE_BYTES = 64 << 10;
    private static final int SMALL_REQUEST_BYTES = 8 << 10;

    /** Large requests leave this share of the input budget to small ones. */
    private static final int RESERVED_SHARE = 8;

    /** Reading ahead leaves this share of it to other clients. */
    private static final int SPARED_SHARE = 4;

    private static final int MOST_READ_BYTES = 64 << 10;

    /** A shorter pipeline never reads the clock. */
    private static final int STEPS_PER_CLOCK_READ = 32;

    private static final Duration LINGER = Duration.ofSeconds(2);

    private final Channel channel;
    private final Traffic traffic;
    private final IdleTimer idleTimer;
    private final LoopState loop = LoopState.current();
    private final Buffer output = loop.output;
    private @Nullable ReadBuffer held;
    private Runnable onLeaving = () -> {};
    private long chargedInputBytes;
    private long chargedOutputBytes;
    private boolean admitted;
    private boolean takesSmallWrites;
    private boolean reading = true;
    private boolean yielding;
    private boolean inputEnded;
    private boolean stopping;
    private boolean hangingUp;
    private boolean hungUp;

    protected Connection(Channel channel, Traffic traffic) {
        this.channel = channel;
        this.traffic = traffic;
        this.idleTimer = new IdleTimer(traffic.limits().stall());
    }

    /**
     * Takes a step if one can be taken now.
     *
     * @throws ReadshapeException where the input cannot be followed any further
     */
    protected abstract boolean step(ReadBuffer input);

    /** Whether a whole request is waiting for its answer. */
    protected abstract boolean isAnswering();

    /** What the protocol keeps of the requests that it has consumed and not yet answered. */
    protected abstract long retainedBytes();

    /** How long the client may go without a request. */
    protected abstract Duration idleLimit();

    /** Adds the last output of a connection that is being turned away. */
    protected abstract void explain(ReadshapeException refusal);

    /** Whether the client may write a whole pipeline before it reads. Its input is then kept for as long as there is room. */
    protected boolean readsAhead() {
        return false;
    }

    /** The client has sent all that it will, or the server is stopping. */
    protected void windDown() {}

    /** The connection has closed. It is called again after each action that completes later. */
    protected void abandon() {}

    public final Traffic traffic() {
        return traffic;
    }

    public final Executor executor() {
        return channel.eventLoop();
    }

    /** Where a step writes. */
    public final Buffer output() {
        return output;
    }

    /** Whether the connection ends with the answers that it has begun. */
    protected final boolean isStopping() {
        return stopping;
    }

    protected final boolean hasInputEnded() {
        return inputEnded;
    }

    /** Ends the connection once its output has been sent. */
    protected final void hangUp() {
        hangingUp = true;
    }

    /** Gives the client its full time again. */
    public final void noteProgress() {
        idleTimer.renew();
    }

    /** Refuses a large answer that could not be kept until its client has read it. */
    public final void requireRoomFor(int answerBytes) {
        if (answerBytes > WRITE_BYTES && !traffic.output().hasRoomFor(answerBytes)) {
            throw overloaded("too many large answers are waiting to be read");
        }
    }

    /** Refuses a large request that could not be kept until it has been answered. */
    protected final void requireRoomToKeep(long requestBytes) {
        if (!mayKeep(requestBytes)) {
            throw tooMuchInput();
        }
    }

    /** Once the future is done, runs the action as a step, and carries on. It runs even if the client is gone. */
    public final <T> void after(CompletableFuture<T> future, BiConsumer<T, @Nullable Throwable> action) {
        future.whenCompleteAsync(
                (result, failure) -> resume(() -> action.accept(result, failure)), channel.eventLoop());
    }

    /** Has the source give an answer: on this loop if that is quick and holds up nobody, and otherwise in the second way. */
    public final <T> CompletableFuture<T> fetch(
            Supplier<Optional<T>> briefly, Supplier<CompletableFuture<T>> patiently) {
        return loop.sourceWaits.fetch(executor(), briefly, patiently);
    }

    /** As {@link Engine#syncShapes()}. */
    public final CompletableFuture<Boolean> syncShapes(Engine engine) {
        return loop.sourceWaits.sync(executor(), engine);
    }

    /**
     * Runs the action, in place of any earlier one and perhaps twice, once the client has closed its side. Only a write could tell
     * that from a client that still listens.
     */
    public final void whenClientLeaves(Runnable action) {
        onLeaving = action;
        if (inputEnded) {
            action.run();
        }
    }

    /** The same future, for a result that may be large: its maker waits while this client's loop is behind. */
    public final <T> CompletableFuture<T> paced(CompletableFuture<T> future, ToLongFunction<T> bytes) {
        return future.isDone()
                ? future
                : future.thenApply(result -> {
                    traffic.backpressure.awaitRoom(channel.eventLoop(), bytes.applyAsLong(result));
                    return result;
                });
    }

    @Override
    public final void channelActive(ChannelHandlerContext context) {
        admitted = traffic.connections().take(1);
        takesSmallWrites = SmallWrites.canTake(channel);
        idleTimer.watch(channel, this::checkIdleness);
        if (!admitted) {
            resume(() -> refuse(overloaded(
                    "the server has its most connections, " + traffic.limits().connections())));
        }
    }

    @Override
    public final void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf arrived = (ByteBuf) message;
        ReadBuffer input = input();
        if (!hangingUp) {
            input.append(arrived);
        }
        arrived.release();
        if (isReadingAhead()) {
            idleTimer.renew();
        }
        resume(() -> {});
    }

    @Override
    public final void channelReadComplete(ChannelHandlerContext context) {}

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            resumeSoon(() -> {});
        }
    }

    @Override
    public final void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            onLeaving.run();
            resumeSoon(() -> {
                windDown();
                if (hungUp) {
                    closeWhenSent();
                }
            });
        } else if (Network.STOP.equals(event)) {
            resumeSoon(() -> {
                stopping = true;
                windDown();
            });
        }
    }

    @Override
    public final void channelInactive(ChannelHandlerContext context) {
        traffic.connections().give(admitted ? 1 : 0);
        traffic.input().give(chargedInputBytes);
        traffic.output().give(chargedOutputBytes);
        held = null;
        onLeaving.run();
        abandon();
    }

    /** A reset or a failed TLS handshake is the client's affair. */
    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!(cause instanceof IOException || cause instanceof DecoderException)) {
            LOG.log(Level.ERROR, "a connection failed", cause);
        }
        channel.close();
    }

    private ReadBuffer input() {
        return held == null ? loop.input : held;
    }

    /** Netty fires some events from within a write, when the loop's buffers are in use. */
    private void resumeSoon(Runnable firstStep) {
        channel.eventLoop().execute(() -> resume(firstStep));
    }

    private void resume(Runnable firstStep) {
        try {
            firstStep.run();
            if (channel.isActive()) {
                takeSteps();
                settle();
            } else {
                abandon();
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.log(Level.ERROR, "a connection failed", e);
            channel.close();
        } finally {
            loop.input.clear();
            output.clear();
        }
    }

    private void takeSteps() {
        ReadBuffer input = input();
        try {
            takeTurn(input);
        } catch (ReadshapeException refusal) {
            refuse(refusal);
        }
        held = hangingUp || input.length() == 0 ? null : held == null ? input.copy() : held;
        long inputBytes = retainedBytes() + (held == null ? 0 : held.bytes().length);
        if (inputBytes == chargedInputBytes
                || (mayKeep(inputBytes) && traffic.input().take(inputBytes - chargedInputBytes))) {
            chargedInputBytes = inputBytes;
        } else if (!isAnswering()) {
            held = null;
            refuse(tooMuchInput());
        } else if (held != null) {
            held = null;
            stopping = true;
        }
        send();
    }

    /** A pipeline of costly requests with short answers never fills the socket, so it is the clock that stops it. */
    private void takeTurn(ReadBuffer input) {
        long turnEnd = 0;
        for (int steps = 1; makeWayForStep() && step(input); steps++) {
            if (steps == STEPS_PER_CLOCK_READ + 1) {
                turnEnd = Waits.deadline(Loops.TURN);
            } else if (steps > STEPS_PER_CLOCK_READ && steps % STEPS_PER_CLOCK_READ == 0 && Waits.hasPassed(turnEnd)) {
                yielding = true;
                // Only a task that is scheduled from another is sure to run after the sockets have been read.
                EventLoop eventLoop = channel.eventLoop();
                eventLoop.execute(
                        () -> eventLoop.schedule(() -> resume(() -> yielding = false), 0, TimeUnit.NANOSECONDS));
            }
        }
    }

    /** Sends what has gathered, which alone can show that the client is behind. */
    private boolean makeWayForStep() {
        if (output.length() >= WRITE_BYTES) {
            send();
        }
        return !hangingUp && !yielding && channel.isWritable();
    }

    private boolean mayKeep(long bytes) {
        return bytes <= Math.max(SMALL_REQUEST_BYTES, chargedInputBytes)
                || traffic.input()
                        .hasRoomFor(bytes - chargedInputBytes + traffic.limits().inputBytes() / RESERVED_SHARE);
    }

    /** Sends in pieces, so that Netty lets go of each as it is read, and a slow reader can be told from a stuck one. */
    private void send() {
        if (output.length() == 0 || (takesSmallWrites && channel.isWritable() && loop.sendSoon(channel, output))) {
            output.clear();
            return;
        }
        loop.sendSmallWrites();
        for (int at = 0; at < output.length(); at += WRITE_BYTES) {
            int count = Math.min(WRITE_BYTES, output.length() - at);
            channel.write(channel.alloc().ioBuffer(count).writeBytes(output.array(), at, count), channel.voidPromise());
        }
        if (channel.isWritable()) {
            loop.flushSoon(channel);
        } else {
            channel.flush();
        }
        output.clear();
    }

    private void settle() {
        boolean writable = channel.isWritable();
        if (!writable || chargedOutputBytes > 0) {
            chargeOutput();
        }
        boolean busy = !writable || yielding || isAnswering();
        if (!busy && (inputEnded || (stopping && held == null && retainedBytes() == 0))) {
            closeWhenSent();
        } else if (hangingUp && !hungUp) {
            hungUp = true;
            whenSent(this::linger);
        }
        boolean wantsInput = hangingUp || !busy || (held == null && !stopping) || (isReadingAhead() && hasRoomAhead());
        if (wantsInput != reading && !inputEnded) {
            reading = wantsInput;
            channel.config().setAutoRead(wantsInput);
        }
    }

    private boolean isReadingAhead() {
        return held != null && !stopping && !channel.isWritable() && readsAhead();
    }

    /** The buffer doubles when it grows. */
    private boolean hasRoomAhead() {
        ReadBuffer input = input();
        int capacity = input.bytes().length;
        return capacity - input.end() >= MOST_READ_BYTES
                || traffic.input()
                        .hasRoomFor(
                                capacity + MOST_READ_BYTES + traffic.limits().inputBytes() / SPARED_SHARE);
    }

    private void chargeOutput() {
        // Netty gives the largest number once the output has been shut.
        long behindBytes = channel.bytesBeforeWritable();
        long unsentBytes = behindBytes == Long.MAX_VALUE ? 0 : behindBytes;
        if (traffic.output().take(unsentBytes - chargedOutputBytes)) {
            chargedOutputBytes = unsentBytes;
        } else {
            channel.close();
        }
    }

    private void refuse(ReadshapeException refusal) {
        if (!hangingUp) {
            explain(refusal);
            hangUp();
        }
    }

    private void closeWhenSent() {
        hangingUp = true;
        hungUp = true;
        whenSent(channel::close);
    }

    private void whenSent(Runnable action) {
        loop.sendSmallWrites();
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> action.run());
    }

    /** Closing on a client that is still sending resets the connection, and the client never sees why. */
    private void linger() {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        if (tls == null) {
            ((DuplexChannel) channel).shutdownOutput();
        } else {
            tls.closeOutbound();
        }
        channel.eventLoop().schedule(() -> channel.close(), LINGER.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void checkIdleness() {
        boolean exhausted;
        if (!channel.isWritable()) {
            chargeOutput();
            exhausted = idleTimer.awaitReading(chargedOutputBytes);
        } else if (isAnswering() && !hangingUp) {
            idleTimer.renew();
            exhausted = false;
        } else {
            boolean begun = hangingUp || held != null || retainedBytes() > 0;
            exhausted = begun ? idleTimer.awaitRest() : idleTimer.awaitRequest(idleLimit());
        }
        if (exhausted && isReadingAhead() && !reading) {
            // The rest is thrown away, so that the client gets to the end of its writing and hears why.
            resume(() -> refuse(new ReadshapeException(
                    ErrorCode.TOO_LARGE,
                    "the pipeline is too long to keep until its replies are read, so it ends here",
                    "read the replies while writing, or send fewer commands at a time")));
        } else if (exhausted) {
            channel.close();
        }
    }

    private static ReadshapeException tooMuchInput() {
        return overloaded("too many large requests are under way");
    }

    private static ReadshapeException overloaded(String message) {
        return new ReadshapeException(ErrorCode.OVERLOADED, message, "try again shortly");
    }
}
