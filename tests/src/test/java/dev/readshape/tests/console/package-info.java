/** The console and the demo's pages, in Chromium. */
@NullMarked
package dev.readshape.tests.console;

import org.jspecify.annotations.NullMarked;
