/** Runs a node's scheduled jobs, with no need of the controller. */
@NullMarked
package dev.muster.engine.jobs;

import org.jspecify.annotations.NullMarked;
