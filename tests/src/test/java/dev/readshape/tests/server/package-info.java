/** The network interfaces, as clients see them. */
@NullMarked
package dev.readshape.tests.server;

import org.jspecify.annotations.NullMarked;
