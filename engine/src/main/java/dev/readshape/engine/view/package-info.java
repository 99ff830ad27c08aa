/** Views: the keyed pieces that a shape is cut into, each with its SQL and its way of absorbing a change. */
@NullMarked
package dev.readshape.engine.view;

import org.jspecify.annotations.NullMarked;
