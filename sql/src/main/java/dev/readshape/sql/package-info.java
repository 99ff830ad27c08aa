/** Parses a query, binds its names, and plans it. */
@NullMarked
package dev.readshape.sql;

import org.jspecify.annotations.NullMarked;
