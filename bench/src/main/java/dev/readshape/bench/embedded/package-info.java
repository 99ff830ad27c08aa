/** Reads inside the application's own process. */
@NullMarked
package dev.readshape.bench.embedded;

import org.jspecify.annotations.NullMarked;
