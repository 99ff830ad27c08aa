package dev.readshape.sinks;

import dev.readshape.engine.CheckedModel;
import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.engine.Status;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.work.Waits;
import dev.readshape.sinks.delivery.Sink;
import dev.readshape.sinks.delivery.Sinks;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Child;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** A running engine: in this JVM, or through {@link #spawn} in one that can be killed. */
final class Instance implements AutoCloseable {
    static final String NAME = Capture.DEFAULT_INSTANCE;
    static final long ROOMY = 64 << 20;

    final Source source;
    final Engine engine;

    Instance(Path model) {
        this(model, NAME, ROOMY, Clock.systemUTC());
    }

    Instance(Path model, String name, long memoryBytes, Clock clock) {
        ModelSpec spec = ModelSpec.read(model, Map.of());
        source = Source.open(spec.sourceUrl(), spec.folder());
        try {
            engine = Engine.start(
                    spec,
                    source,
                    new EngineOptions(name, EngineOptions.dataFolder(null, spec, name), memoryBytes, clock));
        } catch (RuntimeException e) {
            source.close();
            throw e;
        }
    }

    public static void main(String[] arguments) {
        try (Instance instance = new Instance(Path.of(arguments[0]))) {
            Await.until("it is ready", instance.engine::isReady);
            System.out.println("ready");
            Waits.sleep(Duration.ofMinutes(5));
        }
    }

    static Child spawn(Path model) {
        Child child = Child.start(Child.java(
                List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", Instance.class.getName(), model.toString())));
        child.await("the engine is ready", () -> child.stdout().contains("ready"));
        return child;
    }

    static void setUp(Path model, String name) {
        ModelSpec spec = ModelSpec.read(model, Map.of());
        try (Source source = Source.open(spec.sourceUrl(), spec.folder())) {
            CheckedModel checked = CheckedModel.of(spec, new Problems(), source, source.catalog());
            source.capture(name).setup(checked.watches(), new Capture.SetupOptions(false, false));
        }
    }

    Status.ShapeStatus status() {
        return engine.feature(Sinks.class).status().get(0);
    }

    /** Returns once the sink has every commit so far. */
    void deliver() {
        Waits.result(engine.sync());
        engine.feature(Sinks.class).awaitDelivered();
    }

    /** The sink itself, as the engine opens it. */
    Sink<?> sink(String kind, String address, String shape) {
        return ServiceLoader.load(Sink.Provider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.kind().equals(kind))
                .findFirst()
                .orElseThrow()
                .open(address, engine.documents(shape), source);
    }

    @Override
    public void close() {
        engine.close();
        source.close();
    }
}
