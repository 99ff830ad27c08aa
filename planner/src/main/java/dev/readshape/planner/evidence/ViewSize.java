package dev.readshape.planner.evidence;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.ChangesView;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Probe;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.Unit;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One of a query's views, with every key loaded.
 *
 * @param groupRows the rows of an average group; where it could not be sampled, those of its table
 */
public record ViewSize(Figure bytes, double groupRows) {
    /** The views of some queries that hold rows, each once. The long heads that only deep pages fetch are left out. */
    public static List<TableView> held(Collection<? extends ViewSet> queries) {
        Set<TableView> held = new LinkedHashSet<>();
        for (ViewSet query : queries) {
            // A long head has the identity of the short one, which comes before it.
            Set<String> seen = new HashSet<>();
            for (View view : query.views()) {
                if (view instanceof TableView rows && !(view instanceof ChangesView) && seen.add(view.identity())) {
                    held.add(rows);
                }
            }
        }
        return List.copyOf(held);
    }

    /** From the real groups of some keys. Where the source does not give those in time, from the table's size alone. */
    static ViewSize of(TableView view, Evidence evidence) {

        double rows = 0;
        try {
            rows = evidence.statistics(view.scannedTable()).rows();
            ViewSampler.Size size =
                    evidence.probe(Probe.Access.READ_ONLY, probe -> new ViewSampler(probe, evidence).of(view));
            return new ViewSize(
                    Figure.measured(
                            view.toString(),
                            size.bytes(),
                            Unit.BYTES,
                            "scaled up from a sample of " + view.scannedTable()),
                    size.rows() / Math.max(1, size.groups()));
        } catch (ReadshapeException e) {
            if (e.code() == ErrorCode.SOURCE_UNAVAILABLE) {
                throw e;
            }
            // The source's own words may quote a row.
            return assumed(view, rows, "it could not be sampled");
        }
    }

    /** From the rows of its table alone. */
    public static ViewSize assumed(TableView view, double rows, String reason) {
        return new ViewSize(
                Figure.assumed(
                        view.toString(),
                        rows * (view.width() + 1) * Footprint.USUAL_CELL_BYTES,
                        Unit.BYTES,
                        "%s, so each value is taken to be %d bytes".formatted(reason, Footprint.USUAL_CELL_BYTES)),
                rows);
    }
}
