package dev.readshape.proxy.session;

import dev.readshape.proxy.wire.Message;
import io.netty.handler.codec.CorruptedFrameException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Matches the source's replies to the messages that it was sent. */
final class ReplyTracker {
    private final Deque<Awaited> awaited = new ArrayDeque<>();

    /** Whether an extended query has begun that has had no Sync. */
    private boolean isOpen;

    /** After an error, the source passes over all until a Sync. */
    private boolean isSkipping;

    private boolean hasFailed;
    private boolean isLost;
    private boolean wasRelayed;

    /** Whether the source has answered all, and waits for the next query. */
    boolean isAtRest() {
        return !isLost && !isOpen && awaited.isEmpty();
    }

    /** Whether it has given up, for good. Each reply is then the client's. */
    boolean isLost() {
        return isLost;
    }

    void expect(Awaited next) {
        isSkipping &= next.request != 'S';
        if (isLost || isSkipping) {
            next.end(false);
        } else {
            isOpen = !endsWithReady(next);
            awaited.add(next);
        }
    }

    /** Returns whether the reply is for the client. */
    boolean take(Message reply) {
        Awaited head = awaited.peek();
        char type = reply.type();
        if (type == Message.REST) {
            return wasRelayed;
        }
        wasRelayed = true;
        if (head == null || type == 'A' || type == 'S') {
            if ("ASNE".indexOf(type) < 0) {
                giveUp();
            }
        } else if (type == 'E') {
            wasRelayed = head.sender != Awaited.Sender.PROXY || reply.startsWith("SFATAL");
            fail(head);
        } else if (type != 'N' && repliesTo(head.request).indexOf(type) < 0) {
            giveUp();
        } else {
            wasRelayed = head.sender == Awaited.Sender.CLIENT;
            head.accept(reply);
            if (endsWithReady(head) ? type == 'Z' : "NtDHdc".indexOf(type) < 0) {
                awaited.remove().end(!hasFailed);
                hasFailed = false;
            }
        }
        return wasRelayed;
    }

    private void fail(Awaited head) {
        hasFailed = endsWithReady(head);
        if (!hasFailed) {
            while (!awaited.isEmpty() && awaited.element().request != 'S') {
                awaited.remove().end(false);
            }
            isSkipping = awaited.isEmpty();
            isOpen |= isSkipping;
        }
    }

    /** During a {@code COPY} that an Execute began, the source may or may not heed a Sync, and nothing tells which. */
    private void giveUp() {
        if (awaited.stream().anyMatch(each -> each.sender != Awaited.Sender.CLIENT)) {
            throw new CorruptedFrameException("the source sent a reply that nothing asked for");
        }
        isLost = true;
        awaited.forEach(each -> each.end(false));
        awaited.clear();
    }

    private static String repliesTo(char request) {
        return switch (request) {
            case 'P' -> "1";
            case 'B' -> "2";
            case 'C' -> "3";
            case 'D' -> "tTn";
            case 'E' -> "DCsIHdc";
            case 'Q' -> "TDCIGHWdcZ";
            case 'F' -> "VZ";
            default -> "Z";
        };
    }

    private static boolean endsWithReady(Awaited message) {
        return message.request == 'S' || message.request == 'Q' || message.request == 'F';
    }
}
