/** Answers list queries from partitions held by column, or else from the source. */
@NullMarked
package dev.readshape.engine.list;

import org.jspecify.annotations.NullMarked;
