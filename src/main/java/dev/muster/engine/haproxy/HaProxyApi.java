package dev.muster.engine.haproxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.engine.runtime.ProxyCounters;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** HAProxy's commands, over its socket. */
record HaProxyApi(Path socket) {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final String SHOW_SERVERS = "show stat -1 4 -1";

  /** A server as HAProxy has it now. */
  record Server(String section, String id, boolean enabled, int connections) {
    String path() {
      return section + "/" + id;
    }
  }

  List<Server> servers() throws IOException {
    return HaProxyStatistics.rows(ask(SHOW_SERVERS)).stream()
        .map(row ->
            new Server(
                HaProxyStatistics.text(row, "pxname"),
                HaProxyStatistics.text(row, "svname"),
                !HaProxyStatistics.text(row, "status").startsWith("MAINT"),
                (int) HaProxyStatistics.sum(row, "scur")))
        .toList();
  }

  /** Adds those of its HTTP servers, under names that begin with {@code process}. */
  void addCounters(String process, ProxyCounters counters) throws IOException {
    for (Map<String, String> row : HaProxyStatistics.rows(ask(SHOW_SERVERS))) {
      if (HaProxyStatistics.text(row, "mode").equals("http")) {
        ProxyCounters.Server server = HaProxyStatistics.counters(row);
        counters
            .servers()
            .put(
                process + "/" + HaProxyStatistics.text(row, "pxname") + "/" + server.backend(),
                server);
      }
    }
    HaProxyStatistics.pages(ask("show table " + HaProxyConfig.PAGES))
        .forEach(
            page -> counters.pages().put(process + "/" + page.backend() + "/" + page.page(), page));
  }

  /** HAProxy 2.6 calls the setting of a variable experimental. */
  void split(ProxySection section, ProxySection.Canaries canaries) throws IOException {
    expect(
        "experimental-mode on; set var %s int(%d); set var %s str(%s)"
            .formatted(
                section.variable("percent"),
                canaries.percent(),
                section.variable("key"),
                canaries.literalKey()),
        "");
  }

  /** Adds a disabled server. Unlike a configured one, it pools connections only if told to. */
  void add(String path, String settings) throws IOException {
    expect(
        "add server " + path + " " + settings + " pool-max-conn -1 pool-purge-delay 5s",
        "New server registered.");
  }

  /** Makes these the addresses that a restricted listener lets in. */
  void admit(ProxySection section, List<String> peers) throws IOException {
    String acl = "acl #" + section.listener().port() + " ";
    for (String peer : peers.stream().filter(each -> !section.peers().contains(each)).toList()) {
      expect("add " + acl + peer, "");
    }
    for (String peer : section.peers().stream().filter(each -> !peers.contains(each)).toList()) {
      ask("del " + acl + peer);
    }
  }

  void enable(String path) throws IOException {
    // A server that an earlier Muster added has no check, and HAProxy says so.
    ask("enable health " + path);
    expect("set server " + path + " state ready", "");
  }

  /** Open connections continue. */
  void disable(String path) throws IOException {
    expect("set server " + path + " state maint", "");
  }

  /** HAProxy refuses while a connection is left, and the next change then tries again. */
  void tryToDelete(String path) throws IOException {
    ask("del server " + path);
  }

  /** Releases the port. Open connections continue. */
  void close(ProxySection section) throws IOException {
    String answer = ask("shutdown frontend " + section.frontend());
    if (answer.contains("No such frontend")) {
      // A process that Muster 0.1 started has its frontend under the backend's name.
      answer = ask("shutdown frontend " + section.name());
    }
    if (!answer.isEmpty() && !answer.contains("already")) {
      throw new IOException("HAProxy does not close " + section.listener() + ": " + answer);
    }
  }

  private void expect(String command, String expected) throws IOException {
    String answer = ask(command);
    if (!answer.endsWith(expected) || (expected.isEmpty() && !answer.isEmpty())) {
      throw new IOException("HAProxy refused `" + command + "`: " + answer);
    }
  }

  private String ask(String command) throws IOException {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        Selector selector = Selector.open()) {
      channel.configureBlocking(false);
      channel.connect(UnixDomainSocketAddress.of(socket));
      channel.finishConnect();
      channel.write(ByteBuffer.wrap((command + "\n").getBytes(UTF_8)));
      channel.register(selector, SelectionKey.OP_READ);
      ByteArrayOutputStream answer = new ByteArrayOutputStream();
      ByteBuffer buffer = ByteBuffer.allocate(1 << 14);
      while (channel.read(buffer.clear()) >= 0) {
        answer.write(buffer.array(), 0, buffer.position());
        long left = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
        if (left <= 0) {
          throw new IOException("HAProxy does not answer");
        }
        selector.select(_ -> {}, left);
      }
      return answer.toString(UTF_8).strip();
    }
  }
}
