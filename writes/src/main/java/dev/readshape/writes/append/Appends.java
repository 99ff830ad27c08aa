package dev.readshape.writes.append;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;
import dev.readshape.engine.Status;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Source;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A model's appends. */
public final class Appends implements Feature {
    private final Map<String, Append> byName = new LinkedHashMap<>();

    /** Adds it to every engine. */
    public static final class Provider implements Feature.Provider {
        public Provider() {}

        @Override
        public String section() {
            return "appends";
        }

        @Override
        public Feature open(Engine engine) {
            return Appends.open(engine);
        }

        @Override
        public Capture.Report setup(ModelSpec model, Source source, String instance, boolean dryRun) {
            return new Capture.Report(
                    List.of(),
                    model.appends().isEmpty() ? List.of() : source.writes().setupNotes());
        }
    }

    private Appends() {}

    private static Appends open(Engine engine) {
        Appends appends = new Appends();
        if (!engine.model().appends().isEmpty()) {
            Catalog catalog = engine.source().catalog();
            engine.model()
                    .appends()
                    .forEach(spec -> appends.byName.put(spec.name().value(), new Append(engine, spec, catalog)));
            appends.byName.values().forEach(Append::start);
        }
        return appends;
    }

    /** The append of this name. */
    public Append get(String name) {
        Append found = byName.get(name);
        if (found == null) {
            throw new ReadshapeException(
                    ErrorCode.NOT_FOUND, "there is no append " + name, Suggestions.hint(name, byName.keySet()));
        }
        return found;
    }

    public Collection<Append> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    @Override
    public List<Status.ShapeStatus> status() {
        return byName.values().stream().map(Append::status).toList();
    }

    @Override
    public List<Boolean> brokenShapes() {
        return status().stream().map(append -> append.problem() != null).toList();
    }

    /** Lets the requests that have been accepted finish. */
    @Override
    public void close() {
        byName.values().forEach(Append::close);
    }
}
