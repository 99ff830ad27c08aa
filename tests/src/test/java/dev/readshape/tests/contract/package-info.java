/** What every source must do, and what each database needs beyond that. */
@NullMarked
package dev.readshape.tests.contract;

import org.jspecify.annotations.NullMarked;
