/** What can go wrong around an engine. After each fault, answers are right with no operator. */
@NullMarked
package dev.readshape.tests.faults;

import org.jspecify.annotations.NullMarked;
