package dev.readshape.sinks.delivery;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;
import dev.readshape.engine.NamedParts;
import dev.readshape.engine.NextModel;
import dev.readshape.engine.Status;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A model's sinks. Each shape in each sink has threads of its own, so none waits for another. */
public final class Sinks implements Feature {
    private final Engine engine;
    private final NamedParts<Target<?>> targets = new NamedParts<>("sink");
    private final Map<Target<?>, Delivery<?>> started = new HashMap<>();
    private volatile List<Delivery<?>> deliveries = List.of();

    /** Adds it to every engine. */
    public static final class Provider implements Feature.Provider {
        public Provider() {}

        @Override
        public String section() {
            return "sinks";
        }

        @Override
        public Feature open(Engine engine) {
            return new Sinks(engine);
        }

        /** Creates the tables of the sinks that live in the source itself. */
        @Override
        public Capture.Report setup(ModelSpec model, Source source, String instance, boolean dryRun) {
            return changeSchema(
                    model,
                    (provider, spec) -> provider.setup(spec.address().value(), schema(spec, source, instance, dryRun)));
        }

        /** Drops what {@link #setup} created for this instance. */
        @Override
        public Capture.Report teardown(ModelSpec model, Source source, String instance, boolean dryRun) {
            return changeSchema(
                    model,
                    (provider, spec) ->
                            provider.teardown(spec.address().value(), schema(spec, source, instance, dryRun)));
        }
    }

    private Sinks(Engine engine) {
        this.engine = engine;
    }

    /** Throws for a malformed address. A store that is away only shows in the status. */
    @Override
    public void check(ModelSpec model) {
        var unused = targets(model, engine::addedDocuments);
    }

    @Override
    public void prepare(NextModel next) {
        targets(next.spec(), next::documents).forEach((identity, target) -> targets.stage(identity, () -> target));
    }

    /** A store that the model drops must not be sent its shape's new form, so its delivery stops first. */
    @Override
    public void commit(Runnable swap) {
        stop(targets.leaving());
        swap.run();
        targets.commit();
    }

    /** New deliveries start only here, after the old ones have stopped, since two may write to one place. */
    @Override
    public void release() {
        stop(targets.release());
        deliveries = targets.all().stream()
                .<Delivery<?>>map(target -> started.computeIfAbsent(target, absent -> new Delivery<>(engine, target)))
                .toList();
    }

    /** Returns once every sink has all that the engine served before this call. It throws if one of them fails. */
    public void awaitDelivered() {
        deliveries.forEach(Delivery::awaitDelivered);
    }

    @Override
    public List<Status.ShapeStatus> status() {
        return deliveries.stream().map(Delivery::status).toList();
    }

    @Override
    public List<Verification> verify(boolean repair, VerifyProgress progress) {
        return deliveries.stream()
                .map(delivery -> delivery.verify(repair, progress))
                .toList();
    }

    @Override
    public void close() {
        started.values().forEach(Delivery::close);
    }

    private void stop(List<Target<?>> some) {
        some.stream().map(started::remove).filter(Objects::nonNull).forEach(Delivery::close);
    }

    /** By name and address. */
    private Map<String, Target<?>> targets(ModelSpec model, Function<String, DocumentShape> shapes) {
        Map<String, Target<?>> found = new LinkedHashMap<>();
        Set<String> places = new HashSet<>();
        for (ModelSpec.SinkSpec spec : model.sinks()) {
            String address = spec.address().value();
            for (Text shape : spec.documents()) {
                DocumentShape documents = shapes.apply(shape.value());
                Sink<?> sink = withProvider(spec, provider -> provider.open(address, documents, engine.source()));
                if (!places.add(shape.value() + " " + sink.description())) {
                    throw shape.problem(
                            "%s is pushed to %s twice".formatted(shape, sink.description()), "remove one of the two");
                }
                String name = spec.name() + "." + shape;
                found.put(name + " " + address, new Target<>(name, shape.value(), sink, new Secrets(address)));
            }
        }
        return found;
    }

    private static Sink.Schema schema(ModelSpec.SinkSpec spec, Source source, String instance, boolean dryRun) {
        return new Sink.Schema(
                source, instance, spec.documents().stream().map(Text::value).toList(), dryRun);
    }

    /** A sink that is away must not stand in the way of capture, so its failure is only a note. */
    private static Capture.Report changeSchema(
            ModelSpec model, BiFunction<Sink.Provider, ModelSpec.SinkSpec, List<String>> change) {
        List<String> statements = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        for (ModelSpec.SinkSpec spec : model.sinks()) {
            try {
                statements.addAll(withProvider(spec, provider -> change.apply(provider, spec)));
            } catch (ModelException e) {
                throw e;
            } catch (RuntimeException e) {
                notes.add("The sink %s was left as it is: %s"
                        .formatted(spec.name(), new Secrets(spec.address().value()).describe(e)));
            }
        }
        return new Capture.Report(statements, notes);
    }

    private static <T> T withProvider(ModelSpec.SinkSpec spec, Function<Sink.Provider, T> work) {
        Sink.Provider provider = ServiceLoader.load(Sink.Provider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(candidate -> candidate.kind().equals(spec.kind()))
                .findFirst()
                .orElseThrow();
        try {
            return work.apply(provider);
        } catch (IllegalArgumentException e) {
            throw spec.address()
                    .problem(
                            "the address of the sink %s is malformed".formatted(spec.name()),
                            String.valueOf(e.getMessage()));
        }
    }
}
