/** Keeps a model's shapes current and answers reads from them. */
@NullMarked
package dev.readshape.engine;

import org.jspecify.annotations.NullMarked;
