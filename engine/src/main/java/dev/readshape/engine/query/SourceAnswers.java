package dev.readshape.engine.query;

import dev.readshape.engine.evaluate.AnswerWriter;
import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.model.Query;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.TimeLimit;
import dev.readshape.plan.value.ArrayLiterals;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Has the source answer a call, read-only and from a snapshot that memory has not passed. It blocks. */
record SourceAnswers(Fetcher fetcher, QueryLayout layout) {
    private static final Duration MOST_TIME = Duration.ofSeconds(60);

    /** The first row was all that was wanted. */
    private static final class Enough extends RuntimeException {
        Enough() {
            super(null, null, false, false);
        }
    }

    /** The answer, as {@link AnswerWriter} has it. It returns once memory could not give an older one. */
    byte[] read(Key call) {
        Description description = layout.shape().compiled().description();
        List<Value> arguments = arguments(call);
        Buffer json = new Buffer();
        AnswerWriter writer = layout.writer(json);
        try (SnapshotRead snapshot = fetcher.snapshotReads().open(layout);
                TimeLimit limit = new TimeLimit(snapshot, MOST_TIME)) {
            limit.run(() -> snapshot.query(
                    new Sql(
                            description.query(),
                            description.uses().stream().map(arguments::get).toList()),
                    description.types(),
                    row -> {
                        limit.check();
                        if (!writer.add(IntStream.range(0, row.width())
                                .mapToObj(row::get)
                                .toArray(Value[]::new))) {
                            throw new Enough();
                        }
                    }));
        } catch (Enough e) {
            // The rest stays unread.
        } catch (ReadshapeException e) {
            throw e.code() == ErrorCode.QUERY_FAILED ? blame(arguments).orElse(e) : e;
        }
        writer.finish();
        fetcher.awaitStream();
        return json.toArray();
    }

    private List<Value> arguments(Key call) {
        List<Value> values = new ArrayList<>(call.values());
        for (int i = 0; i < values.size(); i++) {
            if (layout.shape().parameters().get(i).type().element() != null
                    && !values.get(i).isNull()) {
                values.set(i, Value.of(ArrayLiterals.spell(values.get(i))));
            }
        }
        return values;
    }

    /** Only the database can tell whether some text is an {@code inet}, say. */
    private Optional<ReadshapeException> blame(List<Value> arguments) {
        for (int i = 0; i < arguments.size(); i++) {
            Query.Parameter parameter = layout.shape().parameters().get(i);
            if (!parameter.type().kind().isComparable()) {
                try (SnapshotRead snapshot = fetcher.snapshotReads().open(List.of())) {
                    snapshot.query(
                            Sql.of(
                                    "SELECT "
                                            + fetcher.snapshotReads().dialect().parameter(parameter.type()),
                                    arguments.get(i)),
                            List.of(),
                            row -> {});
                } catch (ReadshapeException e) {
                    return Optional.of(
                            e.code() == ErrorCode.QUERY_FAILED
                                    ? parameter.refusal(arguments.get(i).plain())
                                    : e);
                }
            }
        }
        return Optional.empty();
    }
}
