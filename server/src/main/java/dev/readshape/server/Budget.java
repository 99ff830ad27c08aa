package dev.readshape.server;

import java.util.concurrent.atomic.AtomicLong;

/** An amount that all connections share. Any thread may call it. */
public final class Budget {
    private final long most;
    private final AtomicLong used = new AtomicLong();

    public Budget(long most) {
        this.most = most;
    }

    /** Takes the amount if there is room for it. A negative amount is given back. */
    public boolean take(long amount) {
        if (used.addAndGet(amount) > most && amount > 0) {
            used.addAndGet(-amount);
            return false;
        }
        return true;
    }

    public void give(long amount) {
        used.addAndGet(-amount);
    }

    public boolean hasRoomFor(long amount) {
        return used.get() + amount <= most;
    }

    public long used() {
        return used.get();
    }
}
