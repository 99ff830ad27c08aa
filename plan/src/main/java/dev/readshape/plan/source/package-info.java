/** What the engine needs from a system of record. Each database implements it in a module of its own. */
@NullMarked
package dev.readshape.plan.source;

import org.jspecify.annotations.NullMarked;
