/** The readshape command. */
module dev.readshape.cli {
    requires dev.readshape.engine;
    requires dev.readshape.examples.shipments;
    requires dev.readshape.planner;
    requires dev.readshape.proxy;
    requires dev.readshape.server;
    requires info.picocli;
    requires java.logging;

    opens dev.readshape.cli to
            info.picocli;
}
