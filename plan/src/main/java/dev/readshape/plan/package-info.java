/** The tree of plans and expressions that every read compiles to, and its one printer to SQL. */
@NullMarked
package dev.readshape.plan;

import org.jspecify.annotations.NullMarked;
