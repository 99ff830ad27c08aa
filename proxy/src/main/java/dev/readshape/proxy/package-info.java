/** The PostgreSQL proxy: its port, and how it starts and stops. */
@NullMarked
package dev.readshape.proxy;

import org.jspecify.annotations.NullMarked;
