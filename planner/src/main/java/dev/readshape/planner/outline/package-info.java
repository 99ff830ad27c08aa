/** The joins of a shape, which are known even without a database. */
@NullMarked
package dev.readshape.planner.outline;

import org.jspecify.annotations.NullMarked;
