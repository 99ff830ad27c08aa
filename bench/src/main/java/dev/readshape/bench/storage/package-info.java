/** Comparisons of getting documents into memory, and of holding them there. */
@NullMarked
package dev.readshape.bench.storage;

import org.jspecify.annotations.NullMarked;
