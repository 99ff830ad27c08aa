/** The {@code readshape} command. */
@NullMarked
package dev.readshape.cli;

import org.jspecify.annotations.NullMarked;
