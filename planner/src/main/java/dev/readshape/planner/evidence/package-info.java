/** Figures taken from a live source, by statistics and sampling. */
@NullMarked
package dev.readshape.planner.evidence;

import org.jspecify.annotations.NullMarked;
