/** Sinks: documents pushed to other stores. */
@NullMarked
package dev.readshape.engine.sink;

import org.jspecify.annotations.NullMarked;
