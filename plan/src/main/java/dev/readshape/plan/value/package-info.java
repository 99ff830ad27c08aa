/** Database values as packed bytes, and how they compare, parse and turn into JSON. */
@NullMarked
package dev.readshape.plan.value;

import org.jspecify.annotations.NullMarked;
