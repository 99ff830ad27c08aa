/** State in memory, made durable by a journal and checkpoints. */
@NullMarked
package dev.readshape.prevalence;

import org.jspecify.annotations.NullMarked;
