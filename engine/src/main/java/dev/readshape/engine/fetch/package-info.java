/** Everything that asks the source for groups: loads, rebuilds, misses and verification. */
@NullMarked
package dev.readshape.engine.fetch;

import org.jspecify.annotations.NullMarked;
