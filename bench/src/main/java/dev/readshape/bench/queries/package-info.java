/** The reads of whole applications, as queries in SQL. */
@NullMarked
package dev.readshape.bench.queries;

import org.jspecify.annotations.NullMarked;
