/** Counters and appends. */
module dev.readshape.writes {
    requires dev.readshape.engine;
    requires dev.readshape.prevalence;

    exports dev.readshape.writes.append to
            dev.readshape.embedded,
            dev.readshape.server;
    exports dev.readshape.writes.counter to
            dev.readshape.embedded,
            dev.readshape.server;

    provides dev.readshape.engine.Feature.Provider with
            dev.readshape.writes.counter.Counters.Provider,
            dev.readshape.writes.append.Appends.Provider;
}
