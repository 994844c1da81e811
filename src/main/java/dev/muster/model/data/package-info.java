/** Backups, restores and moves of the data that modules keep. */
@NullMarked
package dev.muster.model.data;

import org.jspecify.annotations.NullMarked;
