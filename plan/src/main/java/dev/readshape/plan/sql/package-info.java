/** SQL as users write it, cut into tokens. */
@NullMarked
package dev.readshape.plan.sql;

import org.jspecify.annotations.NullMarked;
