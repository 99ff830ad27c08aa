/** Runs a workload's patterns on the real database, in both layouts. */
@NullMarked
package dev.readshape.planner.measure;

import org.jspecify.annotations.NullMarked;
