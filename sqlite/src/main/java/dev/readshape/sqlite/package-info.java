/** SQLite as a source, followed through triggers that log which keys have changed. */
@NullMarked
package dev.readshape.sqlite;

import org.jspecify.annotations.NullMarked;
