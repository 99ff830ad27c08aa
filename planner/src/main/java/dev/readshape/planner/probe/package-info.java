/** What the planner asks of a database, with nothing left changed in it. */
@NullMarked
package dev.readshape.planner.probe;

import org.jspecify.annotations.NullMarked;
