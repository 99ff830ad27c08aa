/** The parcel service's data, and the right answers that every side is held to. */
@NullMarked
package dev.readshape.bench.parcels;

import org.jspecify.annotations.NullMarked;
