/** The comparison of billing every seller. */
@NullMarked
package dev.readshape.bench.pricing;

import org.jspecify.annotations.NullMarked;
