/** The model as written, checked as far as is possible without a database. */
@NullMarked
package dev.readshape.model.spec;

import org.jspecify.annotations.NullMarked;
