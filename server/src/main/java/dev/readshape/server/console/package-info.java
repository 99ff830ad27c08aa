/** The web console, served from the jar. */
@NullMarked
package dev.readshape.server.console;

import org.jspecify.annotations.NullMarked;
