package dev.readshape.tests.contract;

import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** What a stream has delivered. */
record Delivery(List<Transaction> transactions) {
    /** Reads until the stream has passed every commit so far. */
    static Delivery upToNow(ChangeStream stream) {
        long mark = stream.mark();
        List<Transaction> transactions = new ArrayList<>();
        Position end = null;
        while (end == null || end.offset() < mark) {
            transactions.add(stream.next());
            end = transactions.get(transactions.size() - 1).end();
        }
        return new Delivery(transactions);
    }

    Position end() {
        return transactions.get(transactions.size() - 1).end();
    }

    long lastChangingId() {
        return transactions.stream()
                .filter(transaction -> !transaction.changes().isEmpty())
                .reduce((earlier, later) -> later)
                .orElseThrow()
                .id();
    }

    /** Each key once, as {@code table:value}, in order. */
    List<String> keys() {
        return transactions.stream()
                .flatMap(transaction -> transaction.changes().stream())
                .filter(change -> !(change instanceof Change.Migration))
                .flatMap(change -> (change instanceof Change.Rows rows
                                ? Stream.of(rows.before(), rows.after())
                                : Stream.of(
                                        change instanceof Change.Reread reread
                                                ? reread.logged()
                                                : ((Change.Touched) change).keys()))
                        .filter(Objects::nonNull)
                        .map(row -> change.table() + ":" + row.get(0)))
                .distinct()
                .toList();
    }
}
