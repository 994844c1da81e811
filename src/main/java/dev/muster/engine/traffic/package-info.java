/** Counts the requests of each revision, and finds one that fails them beside the old one. */
@NullMarked
package dev.muster.engine.traffic;

import org.jspecify.annotations.NullMarked;
