/** State in memory, made durable by a command journal and checkpoints. */
module dev.readshape.prevalence {
    requires static transitive org.jspecify;

    exports dev.readshape.prevalence;
}
