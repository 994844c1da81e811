/** Decides which node has each scheduled job, and whether it is late. */
@NullMarked
package dev.muster.planner.jobs;

import org.jspecify.annotations.NullMarked;
