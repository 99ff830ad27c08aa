/** Full-text search over documents. */
@NullMarked
package dev.readshape.search;

import org.jspecify.annotations.NullMarked;
