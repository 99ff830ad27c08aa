/** A small shop per customer, with no database. */
@NullMarked
package dev.readshape.examples.tenants;

import org.jspecify.annotations.NullMarked;
