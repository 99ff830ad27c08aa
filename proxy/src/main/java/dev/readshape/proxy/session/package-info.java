/** One client with its own connection to the source. */
@NullMarked
package dev.readshape.proxy.session;

import org.jspecify.annotations.NullMarked;
