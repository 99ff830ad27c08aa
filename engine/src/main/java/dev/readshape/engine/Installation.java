package dev.readshape.engine;

import dev.readshape.engine.counter.CounterSetup;
import dev.readshape.engine.sink.Sinks;
import dev.readshape.engine.source.Capture;
import dev.readshape.engine.source.Source;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The whole of {@code setup} and {@code teardown}: change capture, the counters' table of flushes, and sinks' tables. */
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
        CheckedModel checked = CheckedModel.of(model, new Problems(), source, source.catalog());
        boolean writes = !model.counters().isEmpty() || !model.appends().isEmpty();
        Capture.Report aboutWrites =
                new Capture.Report(List.of(), writes ? source.writes().setupNotes() : List.of());
        return concat(
                concat(addToSource(source, checked, instance, options), aboutWrites),
                Sinks.setup(model, source, instance, options.dryRun()));
    }

    /** Undoes setup, unless increments are unflushed. The model is not bound, so it works after any migration. */
    public static Capture.Report teardown(
            ModelSpec model, Source source, String instance, Path dataFolder, TeardownOptions options) {
        return concat(
                removeFromSource(source, instance, dataFolder, options),
                Sinks.teardown(model, source, instance, options.dryRun()));
    }

    private static Capture.Report addToSource(
            Source source, CheckedModel model, String instance, Capture.SetupOptions options) {
        CounterSetup counters = new CounterSetup(source, instance);
        // Capture watches the counters' table, so that comes first.
        List<String> added = model.model().counters().isEmpty() ? List.of() : counters.add(options.dryRun());
        try {
            Capture.Report capture = source.capture(instance).setup(model.watches(), options);
            List<String> notes = options.dryRun() && !added.isEmpty()
                    ? List.of(
                            "Capture also covers the table of flushes. Statements for that may be missing here until it exists.")
                    : List.of();
            return new Capture.Report(concat(added, capture.statements()), concat(capture.notes(), notes));
        } catch (ReadshapeException e) {
            if (!added.isEmpty() && !options.dryRun()) {
                undo(counters, e);
            }
            throw e;
        }
    }

    private static Capture.Report removeFromSource(
            Source source, String instance, Path dataFolder, TeardownOptions options) {
        CounterSetup counters = new CounterSetup(source, instance);
        if (!options.discardIncrements()) {
            counters.requireFlushed(dataFolder);
        }
        Capture.Report capture = source.capture(instance).teardown(options.dryRun());
        return new Capture.Report(concat(capture.statements(), counters.remove(options.dryRun())), capture.notes());
    }

    private static void undo(CounterSetup counters, ReadshapeException cause) {
        try {
            counters.remove(false);
        } catch (ReadshapeException e) {
            cause.addSuppressed(e);
        }
    }

    private static Capture.Report concat(Capture.Report first, Capture.Report second) {
        return new Capture.Report(
                concat(first.statements(), second.statements()), concat(first.notes(), second.notes()));
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
