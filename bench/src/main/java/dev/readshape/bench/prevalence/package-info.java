/** The prevalence library beside Prevayler. */
@NullMarked
package dev.readshape.bench.prevalence;

import org.jspecify.annotations.NullMarked;
