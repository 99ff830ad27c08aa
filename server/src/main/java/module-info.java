/** The network interfaces. */
module dev.readshape.server {
    requires com.fasterxml.jackson.jr.ob;
    requires com.nimbusds.jose.jwt;
    requires dev.readshape.engine;
    requires dev.readshape.planner;
    requires dev.readshape.search;
    requires dev.readshape.writes;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.codec.http;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport.unix.common;
    requires io.netty.transport;
    requires io.netty.transport.classes.epoll;
    requires io.prometheus.metrics.instrumentation.jvm;
    requires io.prometheus.metrics.model;
    requires io.prometheus.writer.text;

    exports dev.readshape.server to
            dev.readshape.cli,
            dev.readshape.proxy;
    exports dev.readshape.server.api to
            dev.readshape.cli;
    exports dev.readshape.server.console to
            dev.readshape.cli;
    exports dev.readshape.server.http to
            dev.readshape.cli;
    exports dev.readshape.server.resp to
            dev.readshape.cli;
    exports dev.readshape.server.tenant to
            dev.readshape.cli;
}
