/** Runs Readshape and its peers in interleaved rounds, and reports the ratios. */
@NullMarked
package dev.readshape.bench.harness;

import org.jspecify.annotations.NullMarked;
