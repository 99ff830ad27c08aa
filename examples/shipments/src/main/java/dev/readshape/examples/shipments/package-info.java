/** The parcel service: its schema, its model, seeded data at any scale, live traffic, and the pricing job. */
@NullMarked
package dev.readshape.examples.shipments;

import org.jspecify.annotations.NullMarked;
