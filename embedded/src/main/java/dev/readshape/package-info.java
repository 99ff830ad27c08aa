/** Readshape inside a Java application. Start at {@link dev.readshape.Readshape}. */
@NullMarked
package dev.readshape;

import org.jspecify.annotations.NullMarked;
