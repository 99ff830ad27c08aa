/** The command behind {@code bench/run}, and the list of comparisons. */
@NullMarked
package dev.readshape.bench;

import org.jspecify.annotations.NullMarked;
