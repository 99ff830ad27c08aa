/** Appends and increments, beside writing to PostgreSQL and Redis directly. */
@NullMarked
package dev.readshape.bench.writes;

import org.jspecify.annotations.NullMarked;
