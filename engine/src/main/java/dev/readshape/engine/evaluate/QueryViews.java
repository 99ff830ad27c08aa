package dev.readshape.engine.evaluate;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.Selection;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.TotalsView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.source.Dialect;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the views that one query's scans read. */
final class QueryViews {
    /** By what each is asked for. */
    final Map<String, View> byPath = new LinkedHashMap<>();

    final Dialect dialect;

    private final ViewSet.Choice choice;
    private final boolean onDemand;

    QueryViews(Dialect dialect, ViewSet.Choice choice, boolean onDemand) {
        this.dialect = dialect;
        this.choice = choice;
        this.onDemand = onDemand;
    }

    RowsView rows(Selection selection) {
        RowsView view = loaded(choose("", new RowsView(selection, List.of(), RowsView.Use.LOOKUP, null)));
        view.holdAtLeast(Plan.UNLIMITED);
        return view;
    }

    /** The first rows in an order over the table's columns, which its key completes. */
    RowsView head(Selection selection, List<Plan.Order> order, int rows, boolean isLoaded) {
        boolean descending = !order.isEmpty() && order.get(order.size() - 1).descending();
        List<Plan.Order> complete = Stream.concat(
                        order.stream(),
                        selection.table().identity().stream()
                                .map(column -> new Plan.Order(
                                        new Expr.ColumnRef(column),
                                        descending,
                                        column.type().rules().sortsNullsFirst() != descending)))
                .toList();
        RowsView view = choose(String.valueOf(rows), new RowsView(selection, complete, RowsView.Use.LOOKUP, null));
        view.holdAtLeast(rows);
        return isLoaded ? loaded(view) : view;
    }

    TotalsView totals(Selection selection) {
        return loaded(choose("", new TotalsView(selection)));
    }

    @SuppressWarnings("unchecked") // The views at one path are of one class.
    <V extends View> V choose(String variant, V empty) {
        return (V) byPath.computeIfAbsent(variant + empty.identity(), path -> choice.at(path, empty));
    }

    /** A view without a key has one group, which its first reader asks for. */
    private <V extends TableView> V loaded(V view) {
        if (!onDemand && view.isEnumerable() && !view.selection().forms().isEmpty()) {
            view.loadWhole();
        }
        return view;
    }
}
