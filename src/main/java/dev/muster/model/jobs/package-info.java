/** Scheduled jobs: which node has each, and how its runs have gone. */
@NullMarked
package dev.muster.model.jobs;

import org.jspecify.annotations.NullMarked;
