/** The command line as users meet it: messages and exit statuses. */
@NullMarked
package dev.readshape.tests.cli;

import org.jspecify.annotations.NullMarked;
