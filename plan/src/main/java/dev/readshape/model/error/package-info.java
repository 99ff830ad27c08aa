/** Failures that users see: each has a stable code, a cause and a next step. */
@NullMarked
package dev.readshape.model.error;

import org.jspecify.annotations.NullMarked;
