/** Evaluates the SQL expressions whose result is certain without asking the database. */
@NullMarked
package dev.readshape.engine.expression;

import org.jspecify.annotations.NullMarked;
