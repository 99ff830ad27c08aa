/** An engine in the test's own process, and the database as the judge of its answers. */
@NullMarked
package dev.readshape.tests.support;

import org.jspecify.annotations.NullMarked;
