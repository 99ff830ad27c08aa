/** Random schemas, models and transactions, each drawn from a seed, with the database as the judge. */
@NullMarked
package dev.readshape.tests.simulation;

import org.jspecify.annotations.NullMarked;
