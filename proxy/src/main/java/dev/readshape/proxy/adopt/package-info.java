/** Decides which statements memory answers, and for which sessions. */
@NullMarked
package dev.readshape.proxy.adopt;

import org.jspecify.annotations.NullMarked;
