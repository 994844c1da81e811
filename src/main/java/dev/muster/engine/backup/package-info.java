/** Decides when a node backs up, verifies and copies data, and reports how that went. */
@NullMarked
package dev.muster.engine.backup;

import org.jspecify.annotations.NullMarked;
