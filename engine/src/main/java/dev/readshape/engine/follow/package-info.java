/** Follows the source: applies its stream, and checks that the stream can still be trusted. */
@NullMarked
package dev.readshape.engine.follow;

import org.jspecify.annotations.NullMarked;
