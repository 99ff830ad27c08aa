/** Queries over plain-valued fields, in PostgREST's URL conventions: their parsing, their meaning and their SQL. */
@NullMarked
package dev.readshape.model.query;

import org.jspecify.annotations.NullMarked;
