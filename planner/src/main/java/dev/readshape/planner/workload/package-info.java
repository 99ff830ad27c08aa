/** The {@code workload:} section of a model. */
@NullMarked
package dev.readshape.planner.workload;

import org.jspecify.annotations.NullMarked;
