package dev.muster.engine;

import dev.muster.support.AgeKey;
import dev.muster.support.EnvelopeOpener;

/** Identifies an engine. Orders are sealed to its key, and its files are encrypted with it. */
public record NodeIdentity(String mesh, String node, AgeKey key, EnvelopeOpener opener) {
  public NodeIdentity(String mesh, String node, AgeKey key) {
    this(mesh, node, key, new EnvelopeOpener(key));
  }
}
