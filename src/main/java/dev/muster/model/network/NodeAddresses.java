package dev.muster.model.network;

/** A node's own addresses in the private network, which are one /30. */
public record NodeAddresses(Subnet block) {
  public static final int PREFIX = 30;

  public static NodeAddresses of(String block) {
    return new NodeAddresses(Subnet.of(block));
  }

  /** Of its processes and its name servers. */
  public String host() {
    return block.address(0);
  }

  /** Its route has no lowered MTU, so a probe can find that a path has become wider. */
  public String probe() {
    return block.address(1);
  }

  /** Where its HAProxy reaches a published port of a spread service on the other nodes. */
  public String elsewhere() {
    return block.address(3);
  }

  /** The end of a tunnel that runs through a third node, which therefore cannot read it. */
  public String transit() {
    return block.address(2);
  }
}
