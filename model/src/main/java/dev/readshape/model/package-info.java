/** The model bound to a database: what each shape means, in terms of real tables and columns. */
@NullMarked
package dev.readshape.model;

import org.jspecify.annotations.NullMarked;
