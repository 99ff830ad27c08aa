package dev.readshape.bench.sinks;

import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.engine.Installation;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.work.Waits;
import dev.readshape.sinks.delivery.Sinks;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.TempFolder;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;

/** An engine in this JVM that has filled one sink with the tracking documents. */
final class Pusher implements AutoCloseable {
    private final Parcels parcels;
    private final TempFolder folder = new TempFolder("pusher");
    private final Source source;
    private final Engine engine;

    Pusher(Parcels parcels, String kind, String address) {
        this.parcels = parcels;
        ModelSpec model = ModelSpec.read(
                folder.write("readshape.yaml", model(kind, address)),
                Map.of("DATABASE_URL", parcels.database().url()));
        source = Source.open(model.sourceUrl(), model.folder());
        Installation.setup(model, source, Capture.DEFAULT_INSTANCE, new Capture.SetupOptions(false, false));
        engine = Engine.start(
                model,
                source,
                new EngineOptions(Capture.DEFAULT_INSTANCE, folder.resolve("data"), 2L << 30, Clock.systemUTC()));
        Await.until("the documents are loaded", Duration.ofMinutes(30), engine::isReady);
        engine.feature(Sinks.class).awaitDelivered();
    }

    static String model(String kind, String address) {
        return Shipments.model() + "\nsinks: {out: {%s: \"%s\", documents: [tracking]}}\n".formatted(kind, address);
    }

    double rewritePerSecond() {
        long before = written();
        parcels.database().execute("UPDATE seller SET name = reverse(name)");
        Stopwatch stopwatch = Stopwatch.start();
        Waits.result(engine.awaitStream());
        engine.feature(Sinks.class).awaitDelivered();
        double seconds = stopwatch.seconds();
        Trial.check(
                written() - before >= parcels.shipments(), "only " + (written() - before) + " documents were written");
        return parcels.shipments() / seconds;
    }

    /** Reads the whole sink back. */
    void check() {
        Verification result =
                engine.feature(Sinks.class).verify(false, new VerifyProgress()).get(0);
        Trial.check(result.different() == 0 && result.compared() >= parcels.shipments(), result.toString());
    }

    @Override
    public void close() {
        engine.close();
        source.close();
        folder.close();
    }

    private long written() {
        return engine.feature(Sinks.class).status().get(0).figures().getOrDefault("written", 0L);
    }
}
