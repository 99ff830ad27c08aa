package dev.readshape.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that asks a running server. */
abstract class ServerCommand implements Callable<Integer> {
    /** Unused, but a script may give every command the same {@code -m}. */
    @Mixin
    ModelOptions model = new ModelOptions();

    @Mixin
    private HttpOption http = new HttpOption();

    @Mixin
    Printer printer = new Printer();

    ServerClient server() {
        return new ServerClient(http);
    }
}
