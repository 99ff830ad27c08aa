package dev.readshape;

import dev.readshape.engine.QueryShape;
import dev.readshape.model.Argument;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One of the model's queries in SQL.
 *
 * <pre>{@code
 * record Post(long id, String text, String username) {}
 *
 * SqlQuery<Post> home = readshape.query("home", Post.class);
 * List<Post> byPosition = home.list(7, 900);
 * List<Post> byName = home.with("viewer", 7).with("before", 900).list();
 * }</pre>
 *
 * <p>Values by position go to the parameters in order of first appearance. A value is null, a string, a number, a
 * boolean, an enum, a UUID, a {@code java.time} value or bytes; a collection or an array of those; or, for JSON, a map or
 * a record. It is only ever a value, whatever characters it holds.
 *
 * @param <T> what each row is bound to
 */
public final class SqlQuery<T> {
    private final Readshape owner;
    private final QueryShape shape;
    private final Json json;
    private final Function<byte[], T> reader;
    private final Map<String, Argument> named;

    SqlQuery(Readshape owner, QueryShape shape, Json json, Function<byte[], T> reader, Map<String, Argument> named) {
        this.owner = owner;
        this.shape = shape;
        this.json = json;
        this.reader = reader;
        this.named = named;
    }

    /** A copy that has a value for this parameter. */
    public SqlQuery<T> with(String parameter, @Nullable Object value) {
        Map<String, Argument> more = new HashMap<>(named);
        more.put(parameter, JavaArguments.of(value, json));
        return new SqlQuery<>(owner, shape, json, reader, more);
    }

    /** The rows, from one committed moment. With {@code one: true} there is one at most. */
    public List<T> list(@Nullable Object @Nullable ... values) {
        return rows(read(JavaArguments.inOrder(values, json), () -> {}));
    }

    /** The first row, if there is one. */
    public Optional<T> get(@Nullable Object @Nullable ... values) {
        return list(values).stream().findFirst();
    }

    /**
     * Gives the listener the rows before this returns, and then each different answer, from a thread of the
     * subscription's own. A slow listener skips to the latest, and holds up nobody. If it throws, it is called again.
     */
    public Subscription subscribe(Consumer<List<T>> listener, @Nullable Object @Nullable ... values) {
        owner.requireOpen();
        List<Argument> arguments = JavaArguments.inOrder(values, json);
        AnswerListener answers = new AnswerListener(
                shape.name(), beforeFetch -> read(arguments, beforeFetch), answer -> listener.accept(rows(answer)));
        Subscription subscription = owner.own(shape.subscribe(answers)::close);
        try {
            answers.start();
        } catch (RuntimeException | Error e) {
            subscription.close();
            throw e;
        }
        return subscription;
    }

    /** The answer, as an array. */
    private byte[] read(List<Argument> arguments, Runnable beforeFetch) {
        owner.requireOpen();
        NamedQuery query = shape.query();
        Key call = named.isEmpty() ? query.call(arguments) : query.call(byName(query, arguments));
        Optional<byte[]> answer = WaitingReads.copy(out -> shape.read(call, out), () -> {
            beforeFetch.run();
            return shape.fetchBriefly(call)
                    .map(CompletableFuture::completedFuture)
                    .orElseGet(() -> shape.fetch(call))
                    .thenApply(QueryShape.Fetched::json);
        });
        return query.one()
                ? new Buffer().put('[').put(answer.orElse(new byte[0])).put(']').toArray()
                : answer.orElseThrow();
    }

    private Map<String, Argument> byName(NamedQuery query, List<Argument> arguments) {
        Map<String, Argument> all = new HashMap<>(named);
        Iterator<String> parameters = query.statement().parameters().iterator();
        for (Argument argument : arguments) {
            if (!parameters.hasNext() || all.put(parameters.next(), argument) != null) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "%s has more values than parameters that are not given by name".formatted(query.name()),
                        "values by position start with the first of "
                                + query.statement().parameters());
            }
        }
        return all;
    }

    private List<T> rows(byte[] answer) {
        return json.rows(answer, reader);
    }
}
