/** Full-text search over documents. */
@NullMarked
package dev.readshape.engine.search;

import org.jspecify.annotations.NullMarked;
