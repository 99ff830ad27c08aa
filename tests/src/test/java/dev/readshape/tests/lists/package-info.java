/** Lists, against SQL that is written here and owes nothing to the engine's. */
@NullMarked
package dev.readshape.tests.lists;

import org.jspecify.annotations.NullMarked;
