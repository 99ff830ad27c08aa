/** The PostgreSQL proxy. */
module dev.readshape.proxy {
    requires com.ongres.scram.client;
    requires com.ongres.stringprep;
    requires dev.readshape.engine;
    requires dev.readshape.planner;
    requires dev.readshape.postgres;
    requires dev.readshape.server;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;

    exports dev.readshape.proxy to
            dev.readshape.cli;
}
