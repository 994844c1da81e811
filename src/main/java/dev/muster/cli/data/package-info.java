/** The commands for modules' data: its copies, its backups and its moves. */
@NullMarked
package dev.muster.cli.data;

import org.jspecify.annotations.NullMarked;
