/** Prices a model before it runs: the single layout against the split one. */
@NullMarked
package dev.readshape.planner;

import org.jspecify.annotations.NullMarked;
