package dev.readshape.sqlite;

import dev.readshape.engine.source.WriteDialect;

/** How SQLite is written to. */
record SqliteWrites(SqliteSource source) implements WriteDialect {}
