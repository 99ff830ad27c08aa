/** Background threads, and the ways in which they wait. */
@NullMarked
package dev.readshape.plan.work;

import org.jspecify.annotations.NullMarked;
