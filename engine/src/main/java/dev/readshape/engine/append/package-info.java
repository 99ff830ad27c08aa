/** Appends: rows that clients add to the source. */
@NullMarked
package dev.readshape.engine.append;

import org.jspecify.annotations.NullMarked;
