/** Reads a statement's text for its kind, its template and its values, without parsing it. */
@NullMarked
package dev.readshape.proxy.text;

import org.jspecify.annotations.NullMarked;
