/** What a database says about its tables. */
@NullMarked
package dev.readshape.model.catalog;

import org.jspecify.annotations.NullMarked;
