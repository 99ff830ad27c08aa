/** A MongoDB collection as a sink. */
@NullMarked
package dev.readshape.sinks.mongodb;

import org.jspecify.annotations.NullMarked;
