package dev.muster.planner.traffic;

import dev.muster.model.traffic.AssignmentTraffic;

/** A node's report, with its arrival on the controller's clock. */
public record ReceivedTraffic(AssignmentTraffic traffic, long at) {}
