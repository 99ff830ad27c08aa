/** Numbers that know where they come from. */
@NullMarked
package dev.readshape.planner.figure;

import org.jspecify.annotations.NullMarked;
