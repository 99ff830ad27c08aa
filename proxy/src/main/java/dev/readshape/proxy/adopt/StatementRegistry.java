package dev.readshape.proxy.adopt;

import dev.readshape.engine.ProxyStatus;
import dev.readshape.proxy.text.Template;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The templates that have been seen, within a bound. Any thread. */
public final class StatementRegistry {
    static final int MOST_STATEMENTS = 5000;

    private static final long MOST_BYTES = 8 << 20;

    private final Map<Template, TrackedStatement> statements = new ConcurrentHashMap<>();
    private final AtomicLong bytes = new AtomicLong();
    private final LongAdder calls = new LongAdder();
    private final LongAdder hits = new LongAdder();
    private final LongAdder forgottenSavedMillis = new LongAdder();

    public TrackedStatement find(Template template) {
        TrackedStatement known = statements.get(template);
        if (known != null) {
            return known;
        }
        if (isOver(1)) {
            makeRoom();
        }
        return statements.computeIfAbsent(template, absent -> {
            bytes.addAndGet(template.bytes());
            return new TrackedStatement(template);
        });
    }

    /** Counts a statement of any kind. */
    public void countCall(boolean isFromMemory) {
        calls.increment();
        if (isFromMemory) {
            hits.increment();
        }
    }

    public ProxyStatus status(String consistency, long sessions, @Nullable CatalogState present) {
        List<TrackedStatement> all = List.copyOf(statements.values());
        return new ProxyStatus(
                consistency,
                sessions,
                calls.sum(),
                hits.sum(),
                all.stream().filter(statement -> statement.isAdopted).count(),
                forgottenSavedMillis.sum()
                        + all.stream().mapToLong(TrackedStatement::savedMillis).sum(),
                all.stream()
                        .map(statement -> statement.status(present))
                        .sorted(Comparator.comparingLong(ProxyStatus.StatementStatus::calls)
                                .reversed())
                        .toList());
    }

    /** Those that have come only once go first. The adopted ones stay, and have a bound of their own. */
    private synchronized void makeRoom() {
        if (isOver(1)) {
            forget(statement -> statement.calls.sum() < 2);
            if (isOver(0.75)) {
                forget(statement -> true);
            }
        }
    }

    private boolean isOver(double share) {
        return statements.size() >= share * MOST_STATEMENTS || bytes.get() >= share * MOST_BYTES;
    }

    private void forget(Predicate<TrackedStatement> which) {
        for (TrackedStatement statement : List.copyOf(statements.values())) {
            if (!statement.isAdopted && which.test(statement) && statements.remove(statement.template, statement)) {
                statement.isForgotten = true;
                bytes.addAndGet(-statement.template.bytes());
                forgottenSavedMillis.add(statement.savedMillis());
            }
        }
    }
}
