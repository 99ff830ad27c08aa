/** YAML as text with line numbers, so that every complaint can point at its place. */
@NullMarked
package dev.readshape.model.yaml;

import org.jspecify.annotations.NullMarked;
