/** A PostgreSQL table as a sink. */
@NullMarked
package dev.readshape.sinks.postgres;

import org.jspecify.annotations.NullMarked;
