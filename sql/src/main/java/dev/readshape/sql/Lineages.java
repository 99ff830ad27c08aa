package dev.readshape.sql;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Lineage;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.KeyForm;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Traces the rows of a view to its tables, by planning a look-up of one key. */
public final class Lineages {
    /** The variables that equal a part of the key, each with that part's index. */
    private final Map<Integer, Integer> keyParts = new HashMap<>();
    /** Those that some step sets to anything else. */
    private final BitSet others = new BitSet();

    private final List<Column> key;
    private final List<Lineage.Base> bases = new ArrayList<>();

    private Lineages(List<Column> key) {
        this.key = key;
        IntStream.range(0, key.size()).forEach(part -> keyParts.put(part, part));
    }

    /** A relation's columns. SQLite's catalog does not say how those of a view compare, so its definition must. */
    public static List<Column> columns(Table relation, Catalog catalog) {
        if (!catalog.semantics().grammar().lenient()) {
            return relation.columns();
        }
        CompiledQuery rows = lookUp(relation, List.of(), catalog);
        return IntStream.range(0, relation.columns().size())
                .mapToObj(i -> {
                    Column column = relation.columns().get(i);
                    ColumnType type = rows.strategy() == Strategy.MAINTAINED
                            ? rows.outputs().get(i).type()
                            : column.type().with(Collation.OPAQUE, "");
                    return new Column(column.name(), type, true, false);
                })
                .toList();
    }

    /** Throws a {@link Statement.Refusal} for a relation that the database cannot read. */
    public static Lineage of(Table relation, List<Column> key, Catalog catalog) {
        CompiledQuery rows = lookUp(relation, key, catalog);
        Description description = rows.description();
        String definition = description.definitions() + description.views();
        if (rows.strategy() == Strategy.PASSED || description.clock() != Description.ClockUse.NONE) {
            return new Lineage(
                    List.of(), rows.strategy() == Strategy.PASSED ? rows.reason() : "the present time", definition);
        }
        Lineages lineage = new Lineages(key);
        PlanVariables.allSteps(rows.plan(), rows.outputs()).forEach(lineage::add);
        return new Lineage(lineage.bases.stream().distinct().toList(), null, definition);
    }

    private static CompiledQuery lookUp(Table relation, List<Column> key, Catalog catalog) {
        String sql = IntStream.range(0, key.size())
                .mapToObj(i -> (i == 0 ? " WHERE " : " AND ") + key.get(i).sql() + " = :k" + i)
                .collect(joining("", "SELECT * FROM " + relation.sql(), ""));
        Statement statement = Statement.parse(sql, catalog.lexer());
        return QueryCompiler.compile(
                statement,
                catalog.describe(statement)
                        .withParameters(key.stream().map(Column::type).toList()),
                catalog);
    }

    private void add(QueryPlan step) {
        if (step instanceof QueryPlan.Scan scan) {
            add(scan);
        } else if (step instanceof QueryPlan.Assign assign) {
            assign.values().forEach((variable, value) -> set(variable, partOf(value)));
        }
    }

    private void add(QueryPlan.Scan scan) {
        Map<Integer, Column> matched = new TreeMap<>();
        Map<Expr, Integer> parts = new HashMap<>();
        for (int i = 0; i < scan.key().size(); i++) {
            Integer part = partOf(scan.values().get(i));
            if (part != null
                    && scan.key().get(i) instanceof Expr.ColumnRef own
                    && makesSameKeys(own.column(), key.get(part))) {
                matched.put(part, own.column());
                parts.put(own, part);
            }
        }
        scan.cells().forEach((variable, cell) -> set(variable, parts.get(cell)));
        bases.add(new Lineage.Base(
                scan.table(),
                matched.size() == key.size() ? List.copyOf(matched.values()) : null,
                scan.cells().values().stream()
                        .flatMap(cell -> cell.columns().stream())
                        .distinct()
                        .toList()));
    }

    private static boolean makesSameKeys(Column base, Column shown) {
        ColumnType type = shown.type();
        return !base.generated()
                && type.rules().keyForm(type) == KeyForm.of(base.type())
                && type.rules().joinForm(type, base.type()) == KeyForm.of(base.type());
    }

    private void set(int variable, @Nullable Integer part) {
        if (part == null || !part.equals(keyParts.computeIfAbsent(variable, absent -> part))) {
            others.set(variable);
        }
    }

    private @Nullable Integer partOf(Expr value) {
        return value instanceof Expr.Input variable && !others.get(variable.index())
                ? keyParts.get(variable.index())
                : null;
    }
}
