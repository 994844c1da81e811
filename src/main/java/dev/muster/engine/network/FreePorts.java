package dev.muster.engine.network;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;

/** Tells whether a program could listen on a UDP port. */
final class FreePorts {
  private FreePorts() {}

  static boolean isFree(InetSocketAddress address) throws IOException {
    try (DatagramSocket _ = new DatagramSocket(address)) {
      return true;
    } catch (BindException taken) {
      return false;
    }
  }
}
