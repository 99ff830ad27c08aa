package dev.readshape.engine.fetch;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.memory.FetchedGroups;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.PendingFill;
import dev.readshape.engine.memory.Residency;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;

/** Fetches the groups that deltas could not keep current, many keys to a query. It also warms and expires documents. */
public final class Rebuilder implements AutoCloseable {
    /** Each round of warming goes one level deeper. The bound ends it even where changes keep undoing it. */
    private static final int MOST_WARMING_ROUNDS = 8;

    private final Fetcher fetcher;
    private final Memory memory;
    private final Archive archive;
    private final Worker worker = new Worker("rebuild", Duration.ofSeconds(1), this::step);
    private final LongAdder rebuilt = new LongAdder();

    public Rebuilder(Fetcher fetcher, Memory memory, Archive archive) {
        this.fetcher = fetcher;
        this.memory = memory;
        this.archive = archive;
    }

    public void start() {
        memory.onWork(worker::wake);
        worker.start();
    }

    /** How many groups it has fetched. */
    public long rebuiltCount() {
        return rebuilt.sum();
    }

    @Override
    public void close() {
        worker.stop();
    }

    /** One shape's failure does not hold up the others. */
    private boolean step() {
        boolean worked = false;
        ReadshapeException failure = null;
        Set<HeldView> visited = new HashSet<>();
        for (HeldShape shape : memory.shapes()) {
            try {
                if (!shape.isRetired()) {
                    worked |= !visited.containsAll(shape.views()) && rebuild(shape);
                    visited.addAll(shape.views());
                    worked |= shape.residency()
                            .filter(Residency::hasUpkeep)
                            .filter(residency -> keepUp(shape, residency))
                            .isPresent();
                }
            } catch (ReadshapeException e) {
                failure = e;
            }
        }
        if (failure != null && !worked) {
            throw failure;
        }
        return worked;
    }

    private boolean keepUp(HeldShape shape, Residency residency) {
        boolean warmedAny = warm(shape, residency);
        return expire(residency) || warmedAny;
    }

    private boolean rebuild(HeldShape shape) {
        Map<View, List<Key>> stale = memory.locked(() -> shape.staleKeys(Fetcher.KEYS_PER_QUERY));
        fill(shape, stale);
        return !stale.isEmpty() || memory.locked(() -> shape.staleCount() > 0 && !shape.isLoading());
    }

    private boolean warm(HeldShape shape, Residency residency) {
        boolean first = memory.locked(shape::isLoading);
        List<Key> documents = memory.locked(() -> residency.nextToWarm(Fetcher.KEYS_PER_QUERY));
        for (int round = 0; round < MOST_WARMING_ROUNDS && !documents.isEmpty(); round++) {
            fill(shape, memory.locked(() -> residency.coldKeys(documents, shape.groups())));
        }
        memory.runLocked(() -> {
            residency.warmed(documents);
            if (first && !documents.isEmpty() && !shape.isLoading()) {
                archive.requestCheckpoint();
            }
        });
        return !documents.isEmpty();
    }

    private boolean expire(Residency residency) {
        boolean due = memory.locked(residency::isExpiryDue);
        if (due) {
            memory.write(residency::expireSome);
        }
        return due;
    }

    /** Fetches and installs some groups. Those that the source cannot compute are marked as failed. It blocks. */
    public void fill(HeldShape shape, Map<View, ? extends Collection<Key>> keys) {
        List<Map.Entry<View, Key>> wanted = new ArrayList<>();
        keys.forEach((view, ofView) -> ofView.forEach(key -> wanted.add(Map.entry(view, key))));
        Fetcher.isolate(wanted, some -> fillTogether(shape, some), (one, failure) -> {
            FetchedGroups failed = new FetchedGroups(transactionId -> false);
            failed.put(one.getKey(), one.getValue(), Group.of(Group.DEFERRED));
            memory.write(() -> shape.install(failed, false));
        });
    }

    private void fillTogether(HeldShape shape, List<Map.Entry<View, Key>> wanted) {
        try (PendingFill pendingFill = shape.openPendingFill()) {
            FetchedGroups fetched = fetcher.groups(
                    shape.viewSet(),
                    wanted.stream()
                            .collect(Collectors.groupingBy(
                                    Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList()))));
            fetcher.awaitStream();
            install(shape, pendingFill, fetched);
        }
    }

    private void install(HeldShape shape, PendingFill pendingFill, FetchedGroups fetched) {
        archive.noteFetched(shape.isAdopted() ? 0 : fetched.bytes());
        shape.viewSet().views().forEach(view -> rebuilt.add(fetched.of(view).size()));
        memory.runLocked(() -> {
            pendingFill.catchUp(fetched);
            memory.write(() -> shape.install(fetched, false));
        });
    }
}
