/** Full-text search. */
@NullMarked
package dev.readshape.bench.search;

import org.jspecify.annotations.NullMarked;
