/** Keeps old logs, and keeps the node's disks from filling. */
@NullMarked
package dev.muster.engine.upkeep;

import org.jspecify.annotations.NullMarked;
