/** The SQL fragments that a model contains, split into tokens with their names resolved. */
@NullMarked
package dev.readshape.model.sql;

import org.jspecify.annotations.NullMarked;
