/** Comparisons of following the source's changes. */
@NullMarked
package dev.readshape.bench.changes;

import org.jspecify.annotations.NullMarked;
