package dev.readshape.cli;

import dev.readshape.engine.EngineOptions;
import dev.readshape.plan.source.Capture;
import picocli.CommandLine.Option;

/** {@code --name}. */
final class InstanceOption {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "Tells apart instances that share a source (default: default).")
    private String name = Capture.DEFAULT_INSTANCE;

    String name() {
        return EngineOptions.checkInstance(name);
    }

    /** What a suggested command needs at its end to mean this instance. */
    String asArgument() {
        return name.equals(Capture.DEFAULT_INSTANCE) ? "" : " --name " + name;
    }
}
