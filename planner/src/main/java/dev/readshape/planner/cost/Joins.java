package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.planner.evidence.Footprint;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.outline.Branch;
import dev.readshape.planner.outline.Outline;
import java.util.ArrayList;
import java.util.List;

/** The arithmetic of a shape's joins, from the sizes of its tables alone. */
record Joins(PlanContext context, Outline outline) {

    /**
     * A table whose changes reach the shape.
     *
     * @param documents how many documents show one of its rows, on average
     * @param insertsRewrite whether a new row changes documents, as a child does and a looked-up row does not
     */
    record Feed(TableCost table, Figure documents, boolean insertsRewrite) {}

    /** The child rows joined for one document, and at least one. */
    Figure records() {
        return records(root(), outline.branches(), false).atLeast(Figure.ONE);
    }

    /** The share of those that is still read where each join can stop at its limit, given an index in its order. */
    Figure shareLeftByIndexes() {
        return records(root(), outline.branches(), true).atLeast(Figure.ONE).over(records());
    }

    /** One for each place where the shape reads a table, its own first. */
    List<Feed> feeds() {
        List<Feed> feeds = new ArrayList<>(List.of(new Feed(root(), Figure.ONE, false)));
        outline.baseTables().stream()
                .map(context::table)
                .forEach(base -> feeds.add(new Feed(base, root().rowsPer(base).atLeast(Figure.ONE), true)));
        addFeeds(root(), Figure.ONE, outline.branches(), feeds);
        return feeds;
    }

    /** A bound on a document's size: the whole of each row that it shows. */
    Figure documentBytes() {
        return root().bytes().plus(shownBytes(root(), outline.branches()));
    }

    /** The engine keeps a record for each document, and one for each key of each join. */
    Figure memoryBytes(Figure documents) {
        Figure cell = Figure.assumed(
                "a packed value", Footprint.USUAL_CELL_BYTES, Unit.BYTES, "there is no source to sample");
        Figure row = Figure.constant(outline.spec().fields().size()).times(cell);
        return documents
                .times(outline.isList() ? row : groupBytes(row))
                .plus(memoryBytes(root(), documents, outline.branches(), cell));
    }

    Figure rowsPerParent(TableCost parent, Branch branch) {
        TableCost counted = context.table(requireNonNullElse(branch.through(), branch.table()));
        return branch.lookUp()
                ? Figure.ONE
                : counted.rowsPer(parent).named("%s per %s".formatted(counted.name(), parent.name()), Unit.COUNT);
    }

    private TableCost root() {
        return context.table(outline.spec().table());
    }

    private Figure shownRows(TableCost parent, Branch branch) {
        return rowsPerParent(parent, branch).atMost(Figure.constant(branch.shownRows()));
    }

    private Figure records(TableCost parent, List<Branch> branches, boolean indexed) {
        return Figure.sum(branches.stream().filter(Branch::multiplies).toList(), branch -> {
            Figure rows = indexed && !branch.needsAllRows() ? shownRows(parent, branch) : rowsPerParent(parent, branch);
            return branch.branches().stream().anyMatch(Branch::multiplies)
                    ? rows.times(records(context.table(branch.table()), branch.branches(), indexed))
                    : rows;
        });
    }

    private void addFeeds(TableCost parent, Figure documents, List<Branch> branches, List<Feed> feeds) {
        for (Branch branch : branches) {
            TableCost table = context.table(branch.table());
            TableCost nearer = branch.through() == null ? parent : context.table(branch.through());
            if (branch.through() != null) {
                feeds.add(new Feed(nearer, documents, true));
            }
            Figure sharers = nearer.rowsPer(table);
            Figure showing = sharers.value() > 1 ? documents.times(sharers) : documents;
            feeds.add(new Feed(table, showing, !branch.lookUp() && branch.through() == null));
            addFeeds(table, showing, branch.branches(), feeds);
        }
    }

    private Figure shownBytes(TableCost parent, List<Branch> branches) {
        return Figure.sum(branches, branch -> {
            TableCost table = context.table(branch.table());
            return shownRows(parent, branch).times(table.bytes().plus(shownBytes(table, branch.branches())));
        });
    }

    private Figure memoryBytes(TableCost parent, Figure parents, List<Branch> branches, Figure cell) {
        return Figure.sum(branches, branch -> {
            TableCost table = context.table(branch.table());
            Figure groups = parents.atMost(context.table(requireNonNullElse(branch.through(), branch.table()))
                    .rows());
            Figure rows = shownRows(parent, branch).atLeast(Figure.ONE);
            Figure own = groups.times(groupBytes(
                    rows.times(Figure.constant(branch.cells() + branch.order().size()))
                            .times(cell)));
            return own.plus(memoryBytes(
                    table, groups.times(rows).named(table.name() + " rows held", Unit.COUNT), branch.branches(), cell));
        });
    }

    private static Figure groupBytes(Figure cells) {
        return Figure.constant(Footprint.recordBytes(Footprint.USUAL_CELL_BYTES, 1) + Footprint.INDEX_BYTES_PER_RECORD)
                .named("key, header and index", Unit.BYTES)
                .plus(cells);
    }
}
