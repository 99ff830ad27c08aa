/** The feed of changed documents, with a map as the mirror. */
@NullMarked
package dev.readshape.tests.feed;

import org.jspecify.annotations.NullMarked;
