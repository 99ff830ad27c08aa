/** The routes of the HTTP interface. */
@NullMarked
package dev.readshape.server.api;

import org.jspecify.annotations.NullMarked;
