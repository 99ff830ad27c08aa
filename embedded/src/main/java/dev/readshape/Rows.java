package dev.readshape;

import dev.readshape.engine.list.Answer;
import dev.readshape.engine.list.ListShape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import java.util.List;
import java.util.function.Function;

/**
 * A list's rows, or those of one partition.
 *
 * <pre>{@code
 * record Total(String tariff, BigDecimal total) {}
 *
 * List<Total> totals = readshape.list("billing", Total.class)
 *         .partition(sellerId)
 *         .query(Query.all().gte("created_at", since).select("tariff", "total:charge.sum()"));
 * }</pre>
 *
 * @param <T> what each row of an answer is bound to
 */
public final class Rows<T> {
    private final Readshape owner;
    private final ListShape list;
    private final Json json;
    private final Function<byte[], T> reader;
    private final List<String> partition;

    Rows(Readshape owner, ListShape list, Json json, Function<byte[], T> reader, List<String> partition) {
        this.owner = owner;
        this.list = list;
        this.json = json;
        this.reader = reader;
        this.partition = partition;
    }

    /** The rows of one partition, named as a key is in {@link Documents}. */
    public Rows<T> partition(Object... key) {
        List<String> parts = Spelling.key(key);
        if (parts.isEmpty()) {
            // To the engine, no parts would mean every tenant's rows.
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT, "the partition is empty", "give a value for each of its columns");
        }
        return new Rows<>(owner, list, json, reader, parts);
    }

    /** The whole answer, from one committed moment. Only the query's limit cuts it short. */
    public List<T> query(Query query) {
        Buffer rows = new Buffer();
        try (Answer answer = answer(query, false)) {
            for (boolean more = true; more; ) {
                more = answer.next(rows);
            }
        }
        return json.rows(rows.toArray(), reader);
    }

    /** How many rows the query gives without its limit and offset. */
    public long count(Query query) {
        try (Answer answer = answer(query.limit(0), true)) {
            return answer.heading().total().orElseThrow();
        }
    }

    private Answer answer(Query query, boolean counted) {
        owner.requireOpen();
        return Waits.result(list.query(partition, query.parameters(), counted));
    }
}
