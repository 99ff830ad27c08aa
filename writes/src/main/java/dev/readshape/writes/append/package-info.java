/** Appends: rows that clients add to the source. */
@NullMarked
package dev.readshape.writes.append;

import org.jspecify.annotations.NullMarked;
