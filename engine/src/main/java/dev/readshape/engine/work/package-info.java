/** Background threads, and the ways in which they wait. */
@NullMarked
package dev.readshape.engine.work;

import org.jspecify.annotations.NullMarked;
