package dev.muster.engine.network;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.muster.support.LibcFunction;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;

/** The system calls for which Java has no class. */
final class Libc {
  static final LibcFunction SOCKET = function("socket", JAVA_INT, JAVA_INT, JAVA_INT);
  static final LibcFunction BIND = function("bind", JAVA_INT, ADDRESS, JAVA_INT);
  static final LibcFunction SET_OPTION =
      function("setsockopt", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
  static final LibcFunction SEND =
      function("sendto", JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT, ADDRESS, JAVA_INT);
  static final LibcFunction READ = function("read", JAVA_INT, ADDRESS, JAVA_LONG);
  static final LibcFunction POLL = function("poll", ADDRESS, JAVA_LONG, JAVA_INT);
  static final LibcFunction CLOSE = function("close", JAVA_INT);

  private static final int AF_NETLINK = 16;
  private static final int RAW_NONBLOCKING = 3 | 04000 | 02000000;
  private static final int NETLINK_NETFILTER = 12;

  private Libc() {}

  static int netfilterSocket() throws IOException {
    return SOCKET.call(AF_NETLINK, RAW_NONBLOCKING, NETLINK_NETFILTER);
  }

  private static LibcFunction function(String name, MemoryLayout... arguments) {
    return new LibcFunction(
        name, "the system call " + name + " failed", FunctionDescriptor.of(JAVA_INT, arguments));
  }
}
