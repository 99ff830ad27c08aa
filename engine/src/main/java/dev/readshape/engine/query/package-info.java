/** Answers queries in SQL: from kept answers, from views, or from the source. */
@NullMarked
package dev.readshape.engine.query;

import org.jspecify.annotations.NullMarked;
