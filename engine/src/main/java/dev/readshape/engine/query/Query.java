package dev.readshape.engine.query;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.Aggregation;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A whole list query.
 *
 * @param order complete with its tie-breakers
 * @param inListOrder whether that is the list's own order, which a partition can remember
 */
public record Query(Filter filter, List<Output> outputs, List<Sort> order, boolean inListOrder, int offset, int limit) {

    /** A column, or an aggregate. A count of rows has no column: its index is negative. */
    public record Term(int column, @Nullable Aggregation function) {}

    /** A member of each row of the answer. */
    public record Output(String name, Term term) {}

    /** One term of the order. */
    public record Sort(Term term, boolean descending, boolean nullsFirst) {}

    /** Throws a {@link ReadshapeException} that names what is wrong. */
    public static Query parse(Map<String, List<String>> parameters, Columns columns) {
        return new QueryParser(parameters, columns).parse();
    }

    public boolean isGrouped() {
        return outputs.stream().anyMatch(output -> output.term().function() != null);
    }

    /** The columns that a grouped query groups by. */
    public List<Integer> groupColumns() {
        return outputs.stream()
                .map(Output::term)
                .filter(term -> term.function() == null)
                .map(Term::column)
                .distinct()
                .toList();
    }

    static ReadshapeException invalid(String message, String hint) {
        return new ReadshapeException(ErrorCode.INVALID_ARGUMENT, message, hint);
    }
}
