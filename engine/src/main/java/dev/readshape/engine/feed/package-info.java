/** Works out which documents have changed, for whatever keeps a copy of them. */
@NullMarked
package dev.readshape.engine.feed;

import org.jspecify.annotations.NullMarked;
