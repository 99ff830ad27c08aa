package dev.readshape.server;

import dev.readshape.plan.value.Buffer;

/** Room for an answer whose length must be known before it is sent. */
public final class Scratch {
    private static final ThreadLocal<Buffer> BUFFERS = ThreadLocal.withInitial(Buffer::new);

    private Scratch() {}

    /** An empty buffer that is the event loop's own, for bytes that are copied before the loop moves on. */
    public static Buffer buffer() {
        return BUFFERS.get().clear();
    }
}
