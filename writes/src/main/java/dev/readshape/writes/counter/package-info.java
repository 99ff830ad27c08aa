/** Counters: many increments in memory, few writes to the table. */
@NullMarked
package dev.readshape.writes.counter;

import org.jspecify.annotations.NullMarked;
