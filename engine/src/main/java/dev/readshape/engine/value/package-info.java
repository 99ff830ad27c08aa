/** Database values as packed bytes, and how they compare, parse and turn into JSON. */
@NullMarked
package dev.readshape.engine.value;

import org.jspecify.annotations.NullMarked;
