/** What PostgreSQL's types, operators and functions mean, so far as memory can work them out exactly. */
@NullMarked
package dev.readshape.postgres.semantics;

import org.jspecify.annotations.NullMarked;
