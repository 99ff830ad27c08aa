package dev.readshape.proxy.session;

import dev.readshape.proxy.adopt.CatalogState;
import dev.readshape.proxy.adopt.SessionContext;
import dev.readshape.proxy.wire.Message;
import dev.readshape.proxy.wire.Messages;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the proxy's own statements in a client's session, while that is at rest. */
final class OwnQueries {
    private static final List<byte[]> PROBE = Messages.ownQuery(SessionContext.PROBE);
    private static final List<byte[]> THOROUGH_PROBE = Messages.ownQuery(SessionContext.THOROUGH_PROBE);

    private final ConnectionPair pair;
    private final ReplyTracker replies;
    private final SessionState session;
    private boolean hasTemporarySchema;

    OwnQueries(ConnectionPair pair, ReplyTracker replies, SessionState session) {
        this.pair = pair;
        this.replies = replies;
        this.session = session;
    }

    /** The text of a Query or a Parse. */
    static String sqlOf(Message message) {
        ByteBuffer body = message.body();
        if (message.type() == 'P') {
            Message.skipString(body);
        }
        return Message.string(body);
    }

    /** Gives the session its context, and then tells whether that has succeeded. */
    void probe(CatalogState catalog, Consumer<Boolean> then) {
        run(hasTemporarySchema ? THOROUGH_PROBE : PROBE, rows -> {
            SessionContext context =
                    rows == null || rows.size() != 1 ? null : catalog.contextOf(Messages.values(rows.get(0)));
            if (context != null && context.needsThoroughProbe()) {
                hasTemporarySchema = true;
            } else if (context != null) {
                session.setContext(context);
            }
            then.accept(context != null);
        });
    }

    /** Sends the {@code BEGIN} that was put off. Nothing may follow until it has succeeded, or a write would commit by itself. */
    void begin(Message deferred, Runnable then) {
        run(Messages.ownQuery(sqlOf(deferred)), rows -> {
            if (rows == null) {
                pair.refuse("08006", "the source did not begin the transaction", "Connect again.");
            } else {
                then.run();
            }
        });
    }

    /** The rows are null after a failure. */
    private void run(List<byte[]> messages, Consumer<@Nullable List<Message>> then) {
        List<Message> rows = new ArrayList<>();
        AtomicBoolean hasFailed = new AtomicBoolean();
        session.noteSending();
        for (byte[] message : messages) {
            pair.source.send(message);
            replies.expect(new Awaited((char) message[0], Awaited.Sender.PROXY) {
                @Override
                void accept(Message reply) {
                    if (reply.type() == 'D' && reply.isWhole()) {
                        rows.add(reply);
                    }
                }

                @Override
                void end(boolean succeeded) {
                    hasFailed.compareAndSet(false, !succeeded);
                    if (request == 'S') {
                        then.accept(hasFailed.get() ? null : rows);
                    }
                }
            });
        }
    }
}
