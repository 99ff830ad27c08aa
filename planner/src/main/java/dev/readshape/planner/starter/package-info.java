/** Writes a first model from a catalog. */
@NullMarked
package dev.readshape.planner.starter;

import org.jspecify.annotations.NullMarked;
