/** Compiles a shape into views, and renders its JSON from their groups. */
@NullMarked
package dev.readshape.engine.layout;

import org.jspecify.annotations.NullMarked;
