package dev.readshape.engine.memory;

import static java.util.stream.Collectors.toSet;

import dev.readshape.engine.store.PagePool;
import java.time.Clock;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Supplier;

/**
 * The shapes and the views that are held, their locks and their budget.
 *
 * <p>Two locks, taken in this order. The <em>writers' lock</em> lets one thread at a time look at the state in order to
 * change it, and does not disturb readers. The <em>version lock</em> is held for the change itself. A reader takes
 * neither: it checks the version after each group that it copies, and only if a write has intervened does it start
 * again under the version's read lock.
 */
public final class Memory {
    /** Past this share of the budget, nothing is let in that a reader has not asked for. */
    private static final double TIGHT_SHARE = 0.9;

    private static final long LEAST_SWEEP_BYTES = 1024;

    final PagePool pages = new PagePool();
    final AccessFrequency frequency;
    final RenderCacheBudget renderBudget = new RenderCacheBudget(this);
    final StampedLock version = new StampedLock();

    private final ReentrantLock writers = new ReentrantLock();
    private final AtomicLong stamps = new AtomicLong();
    private final long budgetBytes;
    private final Clock clock;
    private final List<Runnable> workListeners = new CopyOnWriteArrayList<>();
    private volatile List<HeldShape> shapes = List.of();
    private volatile List<HeldView> views = List.of();
    private volatile Set<HeldView> servedViews = Set.of();
    private volatile long groupBytes;
    private volatile long derivedBytes;
    private volatile Runnable shrinkDerived = () -> {};
    private volatile boolean caughtUp;
    private volatile boolean serving;
    private volatile boolean betweenParts;
    private volatile boolean hiding;
    private volatile boolean hasAdopted;

    public Memory(long budgetBytes, Clock clock) {
        this.budgetBytes = budgetBytes;
        this.clock = clock;
        this.frequency = new AccessFrequency(budgetBytes);
    }

    public long budgetBytes() {
        return budgetBytes;
    }

    public long usedBytes() {
        return groupBytes + derivedBytes + renderBudget.usedBytes();
    }

    public long groupBytes() {
        return groupBytes;
    }

    /** How much could be derived from the groups before memory is tight. */
    public long bytesLeftByGroups() {
        return (long) (budgetBytes * TIGHT_SHARE) - groupBytes;
    }

    /** The action is run when the budget is passed, before any group is evicted. It must take no lock of this class. */
    public void onOverBudget(Runnable action) {
        shrinkDerived = action;
    }

    /** Says how much has been derived from the groups and counts towards the budget. */
    public void setDerivedBytes(long bytes) {
        derivedBytes = bytes;
    }

    public Clock clock() {
        return clock;
    }

    public List<HeldShape> shapes() {
        return shapes;
    }

    /** Whether some shape is an adopted query. */
    public boolean hasAdopted() {
        return hasAdopted;
    }

    /** Each view once. */
    public List<HeldView> views() {
        return views;
    }

    /** Nothing is served until this is called, since restored groups may be older than answers already given. */
    public void markCaughtUp() {
        caughtUp = true;
        serving = true;
    }

    /** The exception, for while the source is down and each answer carries its age. */
    public void serveRestored() {
        serving = true;
    }

    public boolean isServing() {
        return serving;
    }

    public boolean isCaughtUp() {
        return caughtUp;
    }

    /** Hides what is applied to these views from now on. Call it within a {@link #write}, and the next two too. */
    public void hideChanges(Collection<HeldView> changing) {
        hiding = true;
        changing.forEach(HeldView::hideChanges);
    }

    /** Shows all that was hidden, at one moment. */
    public void publish() {
        hiding = false;
        views.forEach(HeldView::publish);
        shapes.forEach(shape -> shape.outboxes().wakeListeners());
    }

    /** For when the rest of a transaction will not come. */
    public void discardHidden() {
        views.forEach(HeldView::discardHidden);
        publish();
    }

    /** Whether some views hold part of a transaction, which readers do not see. Nothing may be installed or saved meanwhile. */
    public boolean isHiding() {
        return hiding;
    }

    /** Says whether the keys that a stream has marked so far may be only some of a transaction's. Call it within a {@link #write}. */
    public void setBetweenParts(boolean between) {
        betweenParts = between;
    }

    public boolean isBetweenParts() {
        return betweenParts;
    }

    /** The listener hears that there may be groups to load or rebuild. It must not block. */
    public void onWork(Runnable listener) {
        workListeners.add(listener);
    }

    /** Holds exactly these shapes from now on, and frees the views that none of them uses. */
    public void hold(List<HeldShape> next) {
        hold(
                next,
                next.stream()
                        .flatMap(shape -> shape.views().stream())
                        .distinct()
                        .toList());
    }

    /** The same with some views that no shape uses yet. */
    public void hold(List<HeldShape> next, List<HeldView> nextViews) {
        Set<HeldShape> keptShapes = Set.copyOf(next);
        Map<HeldView, List<HeldShape>> users = new HashMap<>();
        nextViews.forEach(view -> users.put(
                view,
                next.stream().filter(shape -> shape.views().contains(view)).toList()));
        write(() -> {
            shapes.stream().filter(shape -> !keptShapes.contains(shape)).forEach(HeldShape::retire);
            views.stream().filter(view -> !users.containsKey(view)).forEach(HeldView::free);
            // A write may have failed since they were put together.
            next.stream()
                    .filter(shape -> shape.views().stream().anyMatch(HeldView::isFreed))
                    .forEach(HeldShape::retire);
            shapes = List.copyOf(next);
            views = List.copyOf(nextViews);
            users.forEach(HeldView::setUsers);
            hasAdopted = next.stream().anyMatch(HeldShape::isAdopted);
        });
    }

    /** Names the shapes that readers are given, whose views are the last to be evicted. */
    public void setServed(List<HeldShape> served) {
        servedViews = served.stream().flatMap(shape -> shape.views().stream()).collect(toSet());
    }

    /** Runs under the writers' lock. */
    public <T> T locked(Supplier<T> action) {
        writers.lock();
        try {
            return action.get();
        } finally {
            writers.unlock();
        }
    }

    public void runLocked(Runnable action) {
        writers.lock();
        try {
            action.run();
        } finally {
            writers.unlock();
        }
    }

    /** Makes a change that readers see whole. If it fails halfway, every shape is retired, to be loaded again. */
    public void write(Runnable change) {
        runLocked(() -> {
            long stamp = version.writeLock();
            try {
                change.run();
                evictToBudget();
            } catch (RuntimeException | Error e) {
                shapes.forEach(HeldShape::retire);
                views.forEach(HeldView::free);
                throw e;
            } finally {
                version.unlockWrite(stamp);
            }
            if (views.stream().anyMatch(HeldView::hasWork)) {
                workListeners.forEach(Runnable::run);
            }
        });
    }

    /** A number above all that came before. */
    long nextStamp() {
        return stamps.incrementAndGet();
    }

    long spareBytes() {
        return bytesLeftByGroups() - derivedBytes;
    }

    public boolean isTight() {
        return groupBytes + Math.min(derivedBytes, budgetBytes / 4) > budgetBytes * TIGHT_SHARE;
    }

    /** Always from the largest view, so that small ones stay whole. Those that a reload is loading come first. */
    private void evictToBudget() {
        measure();
        renderBudget.shrink();
        for (; usedBytes() > budgetBytes; measure()) {
            shrinkDerived.run();
            Optional<HeldView> largest = views.stream()
                    .filter(HeldView::canEvict)
                    .max(Comparator.comparing((HeldView view) -> !servedViews.contains(view))
                            .thenComparingLong(HeldView::bytes));
            if (usedBytes() <= budgetBytes || largest.isEmpty()) {
                return;
            }
            largest.get()
                    .evict(Math.max(
                            LEAST_SWEEP_BYTES,
                            Math.min(usedBytes() - budgetBytes, largest.get().bytes() / 8)));
        }
    }

    private void measure() {
        long bytes = 0;
        for (HeldView view : views) {
            bytes += view.bytes();
        }
        groupBytes = bytes;
    }
}
