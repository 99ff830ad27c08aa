package dev.readshape.cli;

import dev.readshape.engine.ModelChanges;
import java.time.Duration;
import picocli.CommandLine.Command;

@Command(
        name = "reload",
        description =
                "Has a running server read its model again, and waits until that is served. Exits with 2 if it is wrong.")
final class ReloadCommand extends ServerCommand {
    @Override
    public Integer call() {
        ModelChanges changes = server().call("POST", "/v1/reload", Duration.ZERO, ModelChanges.class);
        printer.print(changes, () -> "Reloaded: " + changes + ".\n");
        return Main.DONE;
    }
}
