package dev.readshape.cli;

import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.engine.source.Capture;
import dev.readshape.engine.source.Source;
import dev.readshape.engine.work.Waits;
import dev.readshape.examples.shipments.CarrierTraffic;
import dev.readshape.examples.shipments.Generator;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Network;
import dev.readshape.server.api.Api;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "demo", description = "Runs a parcel service on SQLite, with live traffic. It leaves nothing behind.")
final class DemoCommand implements Callable<Integer> {
    private static final int SHIPMENTS = 20_000;
    private static final long SEED = 1;
    private static final double EVENTS_PER_SECOND = 97.22;

    @Mixin
    ModelOptions model = new ModelOptions();

    @Mixin
    private HttpOption http = new HttpOption();

    @Override
    public Integer call() throws IOException, SQLException {
        Access access = new Access(http.token());
        access.checkListening(http.address());
        try (Lifetime lifetime = new Lifetime()) {
            Path folder = Files.createTempDirectory("readshape-demo");
            lifetime.own(() -> deleteTree(folder));
            String url = "jdbc:sqlite:" + folder.resolve("shipments.db");
            System.err.println("Generating " + Printer.number(SHIPMENTS) + " shipments in " + folder);
            new Generator(SHIPMENTS, SEED).fill(url);
            ModelSpec spec = ModelSpec.read(
                    Files.writeString(folder.resolve("readshape.yaml"), Shipments.model()),
                    Map.of("DATABASE_URL", url));
            ModelOptions.Opened opened = lifetime.own(new ModelOptions.Opened(spec, Source.open(spec)));
            String instance = Capture.DEFAULT_INSTANCE;
            opened.source().capture(instance).setup(opened.check().watches(), new Capture.SetupOptions(false, false));
            EngineOptions options = new EngineOptions(
                    instance, folder.resolve("data"), EngineOptions.defaultMemoryBytes(), Clock.systemUTC());
            Engine engine = lifetime.own(Engine.start(spec, opened.source(), options));
            Address address = Api.listen(lifetime.own(new Network(access)), http.address(), engine);
            CarrierTraffic traffic = lifetime.own(CarrierTraffic.start(url, EVENTS_PER_SECOND));
            Waits.result(engine.sync());
            String curl = access.needsToken() ? "curl -H \"Authorization: Bearer $READSHAPE_TOKEN\"" : "curl";
            System.out.printf(
                    "%nCarriers are posting events. This parcel takes a step every few seconds:%n%n  %s http://%s/v1/documents/tracking/%s%n%nCtrl-C stops the demo.%n",
                    curl, address, traffic.firstTrackingNo());
            lifetime.awaitSignal();
            return Main.DONE;
        }
    }

    private static void deleteTree(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
