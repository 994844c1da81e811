/** Repositories, backups, restores and moves of modules' data. */
@NullMarked
package dev.muster.controller.data;

import org.jspecify.annotations.NullMarked;
