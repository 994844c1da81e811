/** Plans moves and restores of data, and says what is wrong with backups. */
@NullMarked
package dev.muster.planner.data;

import org.jspecify.annotations.NullMarked;
