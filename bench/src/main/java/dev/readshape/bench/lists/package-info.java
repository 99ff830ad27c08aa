/** Queries over one tenant's rows. */
@NullMarked
package dev.readshape.bench.lists;

import org.jspecify.annotations.NullMarked;
