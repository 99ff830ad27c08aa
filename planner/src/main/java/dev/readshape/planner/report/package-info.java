/** Plans and measurements for people: in the terminal, and as one page of HTML. */
@NullMarked
package dev.readshape.planner.report;

import org.jspecify.annotations.NullMarked;
