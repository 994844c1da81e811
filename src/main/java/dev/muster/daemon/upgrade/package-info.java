/** A node's change to its controller's version of Muster. */
@NullMarked
package dev.muster.daemon.upgrade;

import org.jspecify.annotations.NullMarked;
