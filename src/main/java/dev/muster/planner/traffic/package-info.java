/** Judges a release by the requests that its nodes report. */
@NullMarked
package dev.muster.planner.traffic;

import org.jspecify.annotations.NullMarked;
