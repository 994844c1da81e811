package dev.muster.engine.network;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.network.Subnet;
import dev.muster.support.Failures;
import dev.muster.support.LibcFunction;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.naming.CompositeName;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.directory.Attribute;
import javax.naming.directory.InitialDirContext;

/**
 * Looks up names and makes connections as the process {@code pid} would, with none of its programs.
 */
record ReplicaNamespace(long pid) {
  private static final Pattern NAME_SERVER = Pattern.compile("(?m)^nameserver\\s+([\\d.]+)\\s*$");
  private static final int CLONE_NEWNET = 0x4000_0000;
  private static final int CLOSE_ON_EXEC = 02000000;
  private static final String FAILURE = "only root can enter a container's network";

  private static final LibcFunction OPEN =
      new LibcFunction(
          "open",
          FAILURE,
          FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT),
          Linker.Option.firstVariadicArg(2));
  private static final LibcFunction ENTER =
      new LibcFunction("setns", FAILURE, FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));

  @SuppressWarnings("BanJNDI") // Reading attributes from DNS makes no object of them.
  Optional<String> lookUp(String name, Duration timeout) throws IOException {
    if (isOwn()) {
      try {
        return Stream.of(InetAddress.getAllByName(name))
            .map(InetAddress::getHostAddress)
            .filter(Subnet::isAddress)
            .findFirst();
      } catch (UnknownHostException e) {
        return Optional.empty();
      }
    }
    Properties settings = new Properties();
    settings.put(Context.INITIAL_CONTEXT_FACTORY, "com.sun.jndi.dns.DnsContextFactory");
    settings.put(Context.PROVIDER_URL, nameServers());
    settings.put("com.sun.jndi.dns.timeout.initial", Long.toString(timeout.toMillis()));
    settings.put("com.sun.jndi.dns.timeout.retries", "1");
    return inside(() -> {
      try {
        // As one component of a name, so that it cannot be read as a URL.
        Attribute records =
            new InitialDirContext(settings)
                .getAttributes(new CompositeName().add(name), new String[] {"A"})
                .get("A");
        return records == null ? Optional.empty() : Optional.of(records.get().toString());
      } catch (NamingException unknown) {
        return Optional.empty();
      }
    });
  }

  /** Why the connection failed. */
  Optional<String> connect(String address, int port, Duration timeout) throws IOException {
    return inside(() -> {
      try (Socket socket = new Socket(Proxy.NO_PROXY)) {
        socket.connect(
            new InetSocketAddress(InetAddress.ofLiteral(address), port),
            Math.toIntExact(timeout.toMillis()));
        return Optional.empty();
      } catch (SocketTimeoutException e) {
        return Optional.of(
            "there was no answer in "
                + timeout.toSeconds()
                + " s: its replicas are starting, or a firewall drops it");
      } catch (ConnectException e) {
        return Optional.of(
            "it was refused: no healthy replica listens on port "
                + port
                + ", or a firewall rejects it");
      } catch (IOException e) {
        return Optional.of(Failures.reason(e));
      }
    });
  }

  /** As JNDI takes them. It goes on to the next after a SERVFAIL, as a C library does. */
  private String nameServers() throws IOException {
    return NAME_SERVER
        .matcher(
            Files.readString(
                Path.of("/proc/" + pid + "/root/etc/resolv.conf"), StandardCharsets.ISO_8859_1))
        .results()
        .map(server -> "dns://" + server.group(1))
        .collect(Collectors.joining(" "));
  }

  private Path namespace() {
    return Path.of("/proc/" + pid + "/ns/net");
  }

  private boolean isOwn() {
    try {
      return Files.isSameFile(namespace(), Path.of("/proc/self/ns/net"));
    } catch (IOException notOurs) {
      return false;
    }
  }

  /** A namespace belongs to a thread, so this takes one that ends with the work. */
  <T> T inside(Callable<T> work) throws IOException {
    FutureTask<T> task =
        new FutureTask<>(() -> {
          if (!isOwn()) {
            int descriptor =
                OPEN.call(Arena.ofAuto().allocateFrom(namespace().toString()), CLOSE_ON_EXEC);
            try {
              ENTER.call(descriptor, CLONE_NEWNET);
            } finally {
              Libc.CLOSE.call(descriptor);
            }
          }
          return work.call();
        });
    Thread.ofPlatform().daemon().start(task);
    try {
      return task.get();
    } catch (ExecutionException e) {
      throw new IOException(Failures.reason(requireNonNullElse(e.getCause(), e)), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    }
  }
}
