/** A hash map from bytes to bytes, packed into pages outside the heap. */
@NullMarked
package dev.readshape.engine.store;

import org.jspecify.annotations.NullMarked;
