/** Documents pushed into other stores, beside each store's bare client and beside Debezium with Kafka Streams. */
@NullMarked
package dev.readshape.bench.sinks;

import org.jspecify.annotations.NullMarked;
