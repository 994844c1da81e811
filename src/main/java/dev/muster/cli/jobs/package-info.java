/** The commands for scheduled jobs. */
@NullMarked
package dev.muster.cli.jobs;

import org.jspecify.annotations.NullMarked;
