package dev.readshape.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.model.ExpressionBinder;
import dev.readshape.model.error.ModelException;
import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.testkit.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** An expression is refused, or left to the database, or gives in memory what the database gives. */
class ExpressionFuzzTest {
    static Stream<byte[]> expressions() {
        return Inputs.of(
                "round(price * 2 + n % 3, 1) / -4",
                "CASE WHEN flag AND NOT n BETWEEN -1 AND 1e2 THEN id ELSE coalesce(n, 0.5) END",
                "name IN ('a', 'it''s') OR \"code\" <> 'ab' /* c */ OR day >= '2026-03-01' -- d",
                "ratio IS NOT NULL AND mood = 'sad' AND at < '2026-03-02 00:00:00Z'",
                "nullif(abs(n), 7) - id IS DISTINCT FROM price",
                "n = ' -7 ' OR price > '1e00001'",
                "name || code = CAST(id AS text)");
    }

    @MethodSource("expressions")
    @FuzzTest
    void postgresExpression(byte[] sql) {
        check(Sample.on(Database.Kind.POSTGRES), sql);
    }

    @MethodSource("expressions")
    @FuzzTest
    void sqliteExpression(byte[] sql) {
        check(Sample.on(Database.Kind.SQLITE), sql);
    }

    private static void check(Sample sample, byte[] sql) {
        Expression expression;
        try {
            expression = new ExpressionBinder(sample.catalog(), sample.table(), null, Map.of())
                    .value(Sample.text(new String(sql, UTF_8)));
        } catch (ModelException e) {
            return;
        }
        Optional.ofNullable(expression.formula()).ifPresent(formula -> compare(sample, expression, formula));
    }

    /** The database is asked only about the rows that memory decided, and must not fail on those. */
    private static void compare(Sample sample, Expression expression, Expr formula) {
        Source source = sample.source();
        List<Column> columns = new ArrayList<>(sample.table().primaryKey());
        columns.addAll(expression.ownColumns());
        String inputs = columns.stream()
                .map(column -> source.dialect().selectable(column.sql(), column.type()))
                .collect(joining(", "));
        Map<Long, Value> decided = new TreeMap<>();
        try (SnapshotRead snapshot = source.read(List.of())) {
            snapshot.query(
                    Sql.of("SELECT " + inputs + " FROM sample"),
                    columns.stream().map(Column::type).toList(),
                    row -> {
                        try {
                            decided.put(row.get(0).asLong(), unsigned(formula.evaluate(input -> row.get(input + 1))));
                        } catch (Undecided e) {
                            // That is always allowed.
                        }
                    });
            String result =
                    source.dialect().selectable(source.dialect().escape(expression.sql("t", "")), expression.type());
            String ids = decided.keySet().stream().map(id -> ", " + id).collect(joining());
            snapshot.query(
                    Sql.of("SELECT id, %s FROM sample t WHERE id IN (0%s)".formatted(result, ids)),
                    List.of(columns.get(0).type(), expression.type()),
                    row -> assertThat(decided.get(row.get(0).asLong()))
                            .as("%s in row %s", expression, row.get(0))
                            .isEqualTo(unsigned(row.get(1))));
        }
    }

    /** No query can tell the two zeros of a double apart. The copy outlives the row. */
    private static Value unsigned(Value value) {
        return value.isReal()
                ? Value.of(value.asDouble() + 0.0)
                : Value.copyOf(Key.of(value).bytes(), 0);
    }
}
