/** The state in memory: each view's groups, the locks around them, and the budget that they share. */
@NullMarked
package dev.readshape.engine.held;

import org.jspecify.annotations.NullMarked;
