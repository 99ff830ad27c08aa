/** Runs the plan of a query in SQL over views. */
@NullMarked
package dev.readshape.engine.evaluate;

import org.jspecify.annotations.NullMarked;
