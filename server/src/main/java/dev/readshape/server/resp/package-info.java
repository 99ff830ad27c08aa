/** The Redis protocol, versions 2 and 3. */
@NullMarked
package dev.readshape.server.resp;

import org.jspecify.annotations.NullMarked;
