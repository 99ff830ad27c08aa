/** The parcel service: its schema, its model, seeded data at any scale, and live carrier traffic. */
@NullMarked
package dev.readshape.examples.shipments;

import org.jspecify.annotations.NullMarked;
