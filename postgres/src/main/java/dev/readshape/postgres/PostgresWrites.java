package dev.readshape.postgres;

import dev.readshape.engine.source.WriteDialect;

/** How PostgreSQL is written to. */
record PostgresWrites(PostgresSource source) implements WriteDialect {}
