/** The journal and checkpoints that let a restart resume instead of loading again. */
@NullMarked
package dev.readshape.engine.archive;

import org.jspecify.annotations.NullMarked;
