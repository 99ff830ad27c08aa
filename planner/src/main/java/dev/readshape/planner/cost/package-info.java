/** The cost model and its advice. */
@NullMarked
package dev.readshape.planner.cost;

import org.jspecify.annotations.NullMarked;
