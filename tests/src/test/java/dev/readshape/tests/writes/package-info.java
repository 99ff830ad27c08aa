/** Counters and appends, on both databases. */
@NullMarked
package dev.readshape.tests.writes;

import org.jspecify.annotations.NullMarked;
