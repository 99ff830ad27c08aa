/** Sinks: documents pushed to other stores. */
@NullMarked
package dev.readshape.sinks.delivery;

import org.jspecify.annotations.NullMarked;
