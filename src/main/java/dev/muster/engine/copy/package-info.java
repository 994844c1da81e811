/** Backs up, restores and moves data, with restic and rsync. */
@NullMarked
package dev.muster.engine.copy;

import org.jspecify.annotations.NullMarked;
