/** Readers with a signed token of their own, and what each may read. */
@NullMarked
package dev.readshape.server.tenant;

import org.jspecify.annotations.NullMarked;
