package dev.muster.model.network;

import java.util.Comparator;

/** Two nodes, in the order of their names. */
public record NodePair(String first, String second) implements Comparable<NodePair> {
  private static final Comparator<NodePair> ORDER =
      Comparator.comparing(NodePair::first).thenComparing(NodePair::second);

  public static NodePair of(String one, String other) {
    return one.compareTo(other) <= 0 ? new NodePair(one, other) : new NodePair(other, one);
  }

  @Override
  public int compareTo(NodePair other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return first + "." + second;
  }
}
