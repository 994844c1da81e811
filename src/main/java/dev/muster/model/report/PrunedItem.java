package dev.muster.model.report;

/** An image, or a part of the build cache, that a node has removed or would. */
public record PrunedItem(String node, String name, long bytes) {}
