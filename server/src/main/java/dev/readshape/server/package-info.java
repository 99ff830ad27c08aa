/** What the network interfaces share: listening, and who may connect. */
@NullMarked
package dev.readshape.server;

import org.jspecify.annotations.NullMarked;
