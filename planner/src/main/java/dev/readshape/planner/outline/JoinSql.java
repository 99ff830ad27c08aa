package dev.readshape.planner.outline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.model.Relation;
import dev.readshape.model.Shape;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Sql;
import java.util.List;

/**
 * Queries that have the database count what a bound shape's joins yield.
 *
 * @param from the shape's table, or a sample of it, which gets the alias {@code t}
 * @param condition which of its rows to start from, beyond the shape's own {@code where}
 */
public record JoinSql(Outline outline, Dialect dialect, String from, String condition) {
    /**
     * Two numbers: the rows started from, and the records that leave the joins before any limit. A look-up adds no
     * record, joins side by side add up, and a row that joins nothing still counts as one.
     */
    public String records() {
        String joined = outline.allBranches().stream()
                .filter(branch -> !branch.lookUp() && branch.branches().stream().noneMatch(Branch::multiplies))
                .map(branch -> "SELECT t0.readshape_row" + joins(branch.path()))
                .collect(joining(" UNION ALL "));
        return roots()
                + (joined.isEmpty()
                        ? "SELECT count(*), count(*) FROM readshape_roots"
                        : "SELECT (SELECT count(*) FROM readshape_roots), (SELECT count(*) FROM readshape_roots) + count(*) - count(DISTINCT readshape_row) FROM ("
                                + joined + ") joined");
    }

    /** The most rows started from that lead to the same rows at the end of a path. */
    public String mostSharers(List<Relation> path) {
        String key = Sql.columns("t" + path.size(), path.get(path.size() - 1).theirs());
        return roots()
                + "SELECT coalesce(max(n), 0) FROM (SELECT count(DISTINCT t0.readshape_row) AS n%s GROUP BY %s) sharers"
                        .formatted(joins(path), key);
    }

    /** The shape's {@code where}, over the alias {@code t}. */
    public static String filter(Shape shape, Dialect dialect) {
        return shape.where() == null ? "1 = 1" : dialect.escape(shape.where().sql("t", "t"));
    }

    private String roots() {
        return "WITH readshape_roots AS MATERIALIZED (SELECT t.*, row_number() OVER () AS readshape_row FROM %s t WHERE %s AND %s) "
                .formatted(from, filter(requireNonNull(outline.bound()), dialect), condition);
    }

    private String joins(List<Relation> path) {
        StringBuilder sql = new StringBuilder(" FROM readshape_roots t0");
        for (int depth = 1; depth <= path.size(); depth++) {
            Relation relation = path.get(depth - 1);
            Relation.Through through = relation.through();
            String parent = "t" + (depth - 1);
            String row = "t" + depth;
            if (through == null) {
                sql.append(join(relation.table(), row, relation.theirs(), parent, relation.ours()));
            } else {
                sql.append(join(through.table(), "l" + depth, through.near(), parent, relation.ours()))
                        .append(join(relation.table(), row, relation.theirs(), "l" + depth, through.far()));
            }
            if (relation.where() != null) {
                sql.append(" AND ").append(dialect.escape(relation.where().sql(row, parent)));
            }
        }
        return sql.toString();
    }

    private String join(Table table, String their, List<Column> theirs, String our, List<Column> ours) {
        return " JOIN %s %s ON %s".formatted(table.sql(), their, dialect.joinAll(their, theirs, our, ours));
    }
}
