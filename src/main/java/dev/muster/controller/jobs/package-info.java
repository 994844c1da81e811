/** Gives scheduled jobs to nodes, stores their runs, and says when they fail or are late. */
@NullMarked
package dev.muster.controller.jobs;

import org.jspecify.annotations.NullMarked;
