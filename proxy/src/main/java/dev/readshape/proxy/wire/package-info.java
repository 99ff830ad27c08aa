/** The messages of PostgreSQL's protocol. */
@NullMarked
package dev.readshape.proxy.wire;

import org.jspecify.annotations.NullMarked;
