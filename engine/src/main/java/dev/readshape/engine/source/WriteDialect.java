package dev.readshape.engine.source;

/** The places where the databases differ in writing. */
public interface WriteDialect {}
