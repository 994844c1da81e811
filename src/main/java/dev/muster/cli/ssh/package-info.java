/** Makes a node of a bare machine, through the user's own {@code ssh}. */
@NullMarked
package dev.muster.cli.ssh;

import org.jspecify.annotations.NullMarked;
