package dev.readshape.engine;

import dev.readshape.engine.follow.OwnTable;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Watch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The whole of {@code setup} and {@code teardown}: change capture, and whatever features keep in the source. */
public final class Installation {
    /**
     * How {@link #teardown} behaves.
     *
     * @param discardIncrements whether to go ahead although increments may not have reached the source
     */
    public record TeardownOptions(boolean dryRun, boolean discardIncrements) {}

    private Installation() {}

    /** Checks the model, and adds all that an instance needs to serve it. Repeating it changes nothing. */
    public static Capture.Report setup(ModelSpec model, Source source, String instance, Capture.SetupOptions options) {
        Catalog catalog = source.catalog();
        CheckedModel checked = CheckedModel.of(model, new Problems(), source, catalog);
        Features.requireSinks(model);
        List<Watch> watches = new ArrayList<>(checked.watches());
        List<String> notes = new ArrayList<>();
        for (Table table : checked.proxied()) {
            catalog.whyLeftOut(table)
                    .ifPresentOrElse(
                            why -> notes.addAll(
                                    why.isEmpty()
                                            ? List.of()
                                            : List.of("The proxy will pass reads of %s, since %s."
                                                    .formatted(table, why))),
                            () -> watches.add(Watch.of(table, List.of(), List.of())));
        }
        Capture.Report report =
                addCapture(source, Watch.merge(watches), instance, options).then(new Capture.Report(List.of(), notes));
        for (Feature.Provider feature : Features.PROVIDERS) {
            report = report.then(feature.setup(model, source, instance, options.dryRun()));
        }
        return report.then(new Capture.Report(List.of(), List.of(), checked.missingIndexes()));
    }

    /** Undoes setup, unless increments are unflushed. The model is not bound, so it works after any migration. */
    public static Capture.Report teardown(
            ModelSpec model, Source source, String instance, Path dataFolder, TeardownOptions options) {
        Features.requireSinks(model);
        if (!options.discardIncrements()) {
            Features.PROVIDERS.forEach(feature -> feature.requireNothingOwed(source, instance, dataFolder));
        }
        Capture.Report report = source.capture(instance).teardown(options.dryRun());
        for (OwnTable table : Features.tables(source, instance)) {
            report = report.then(new Capture.Report(table.remove(options.dryRun()), List.of()));
        }
        for (Feature.Provider feature : Features.PROVIDERS) {
            report = report.then(feature.teardown(model, source, instance, options.dryRun()));
        }
        return report;
    }

    /** Readshape's own tables come first, since capture covers them, and go again if that fails. */
    private static Capture.Report addCapture(
            Source source, List<Watch> watches, String instance, Capture.SetupOptions options) {
        List<OwnTable> added = new ArrayList<>();
        List<String> statements = new ArrayList<>();
        try {
            for (OwnTable table : Features.tables(source, instance)) {
                if (watches.stream().anyMatch(watch -> watch.table().name().equals(table.name()))
                        && statements.addAll(table.add(options.dryRun()))) {
                    added.add(table);
                }
            }
            List<String> notes = added.stream()
                    .filter(table -> options.dryRun())
                    .map(table -> "Capture also covers %s. Statements for that may be missing here until it exists."
                            .formatted(table.name()))
                    .toList();
            return new Capture.Report(statements, List.of())
                    .then(source.capture(instance).setup(watches, options))
                    .then(new Capture.Report(List.of(), notes));
        } catch (ReadshapeException e) {
            added.stream().filter(table -> !options.dryRun()).forEach(table -> undo(table, e));
            throw e;
        }
    }

    private static void undo(OwnTable table, ReadshapeException cause) {
        try {
            table.remove(false);
        } catch (ReadshapeException e) {
            cause.addSuppressed(e);
        }
    }
}
