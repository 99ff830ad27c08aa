package dev.readshape.cli;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.Units;
import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Network;
import dev.readshape.server.api.Api;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Clock;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Keeps the shapes current and serves them.")
final class ServeCommand implements Callable<Integer> {
    private static final System.Logger LOG = System.getLogger(ServeCommand.class.getName());

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The folder for the journal and checkpoints (default: .readshape beside the model).")
    private @Nullable Path data;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "The most that shapes may take, such as 4GiB (default: a quarter of the machine).")
    private @Nullable String memory;

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Mixin
    private InstanceOption instance = new InstanceOption();

    @Mixin
    private HttpOption http = new HttpOption();

    @Override
    public Integer call() {
        Access access = new Access(http.token());
        access.checkListening(http.address());
        long memoryBytes = memoryBytes();
        try (Lifetime lifetime = new Lifetime()) {
            ModelOptions.Opened opened = lifetime.own(model.open());
            Path folder = requireNonNullElse(data, EngineOptions.defaultDataFolder(opened.spec(), instance.name()));
            Engine engine = lifetime.own(Engine.start(
                    opened.spec(),
                    opened.source(),
                    new EngineOptions(instance.name(), folder, memoryBytes, Clock.systemUTC())));
            Address address = Api.listen(lifetime.own(new Network(access)), http.address(), engine);
            LOG.log(
                    Level.INFO,
                    "serving %s on http://%s".formatted(opened.source().description(), address));
            lifetime.awaitSignal();
            return Main.DONE;
        }
    }

    private long memoryBytes() {
        try {
            return memory == null ? EngineOptions.defaultMemoryBytes() : Units.bytes(memory);
        } catch (IllegalArgumentException e) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT, "--memory cannot be " + memory, String.valueOf(e.getMessage()), e);
        }
    }
}
