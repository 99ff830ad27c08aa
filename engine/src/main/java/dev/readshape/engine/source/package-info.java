/** What the engine needs from a system of record. Each database implements it in a module of its own. */
@NullMarked
package dev.readshape.engine.source;

import org.jspecify.annotations.NullMarked;
