/** Comparisons of answering look-ups. */
@NullMarked
package dev.readshape.bench.reads;

import org.jspecify.annotations.NullMarked;
