/** A compacted Kafka topic as a sink. */
@NullMarked
package dev.readshape.sinks.kafka;

import org.jspecify.annotations.NullMarked;
