/** The engine against a source in this process, where a seed decides the order of commits, snapshots and fills. */
@NullMarked
package dev.readshape.tests.scripted;

import org.jspecify.annotations.NullMarked;
