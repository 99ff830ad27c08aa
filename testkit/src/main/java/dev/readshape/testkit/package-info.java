/** Throwaway real servers on loopback, each removed when it is closed or when the JVM exits. */
@NullMarked
package dev.readshape.testkit;

import org.jspecify.annotations.NullMarked;
