package dev.readshape.writes.append;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;
import dev.readshape.engine.NamedParts;
import dev.readshape.engine.NextModel;
import dev.readshape.engine.Status;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A model's appends. */
public final class Appends implements Feature {
    private final Engine engine;
    private final NamedParts<Append> appends = new NamedParts<>("append");
    private final List<Runnable> onCommit = new ArrayList<>();

    /** Adds it to every engine. */
    public static final class Provider implements Feature.Provider {
        public Provider() {}

        @Override
        public String section() {
            return "appends";
        }

        @Override
        public Feature open(Engine engine) {
            return new Appends(engine);
        }

        @Override
        public Capture.Report setup(ModelSpec model, Source source, String instance, boolean dryRun) {
            return new Capture.Report(
                    List.of(),
                    model.appends().isEmpty() ? List.of() : source.writes().setupNotes());
        }
    }

    private Appends(Engine engine) {
        this.engine = engine;
    }

    /** The append of this name. */
    public Append get(String name) {
        return appends.get(name);
    }

    /** A changed append keeps its queue, where each request is already bound to its table and columns. */
    @Override
    public void prepare(NextModel next) {
        if (next.spec().appends().isEmpty()) {
            return;
        }
        Optional<Catalog> catalog =
                engine.hasReachedSource() ? Optional.of(engine.source().catalog()) : Optional.empty();
        for (ModelSpec.AppendSpec spec : next.spec().appends()) {
            Append append = appends.stage(spec.name().value(), () -> new Append(engine, spec).start(catalog));
            onCommit.add(() -> append.change(spec, catalog));
        }
    }

    @Override
    public void commit(Runnable swap) {
        swap.run();
        onCommit.forEach(Runnable::run);
        appends.commit();
    }

    @Override
    public void release() {
        onCommit.clear();
        appends.release().forEach(Append::close);
    }

    @Override
    public List<Status.ShapeStatus> status() {
        return appends.all().stream().map(Append::status).toList();
    }

    @Override
    public boolean isReady() {
        return appends.all().stream().noneMatch(Append::awaitsSource);
    }

    @Override
    public List<Boolean> brokenShapes() {
        return status().stream().map(append -> append.problem() != null).toList();
    }

    /** Lets the requests that have been accepted finish. */
    @Override
    public void close() {
        appends.open().forEach(Append::close);
    }
}
