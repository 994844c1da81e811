/** Runs restic, for nodes, the controller and the command line. */
@NullMarked
package dev.muster.support.restic;

import org.jspecify.annotations.NullMarked;
