/** Sinks for Redis, MongoDB, Kafka and PostgreSQL, with a package for each, and here what they share. */
@NullMarked
package dev.readshape.sinks;

import org.jspecify.annotations.NullMarked;
