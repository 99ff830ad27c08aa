/** What a database says about its tables. */
@NullMarked
package dev.readshape.plan.catalog;

import org.jspecify.annotations.NullMarked;
