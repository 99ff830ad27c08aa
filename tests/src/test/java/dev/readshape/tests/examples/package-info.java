/** The examples and the demo, run as their READMEs show. */
@NullMarked
package dev.readshape.tests.examples;

import org.jspecify.annotations.NullMarked;
