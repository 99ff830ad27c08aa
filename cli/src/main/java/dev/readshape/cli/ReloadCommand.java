package dev.readshape.cli;

import dev.readshape.engine.ModelChanges;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "reload",
        description =
                "Has a running server read its model again, and waits until that is served. Exits with 2 if it is wrong.")
final class ReloadCommand implements Callable<Integer> {
    /** Unused, but a script may give every command the same {@code -m}. */
    @Mixin
    ModelOptions model = new ModelOptions();

    @Mixin
    private HttpOption http = new HttpOption();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        ModelChanges changes = new ServerClient(http).call("POST", "/v1/reload", Duration.ZERO, ModelChanges.class);
        printer.print(changes, () -> "Reloaded: " + changes + ".\n");
        return Main.DONE;
    }
}
