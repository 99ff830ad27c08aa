/** The state in memory: each view's groups, the locks around them, and the budget that they share. */
@NullMarked
package dev.readshape.engine.memory;

import org.jspecify.annotations.NullMarked;
