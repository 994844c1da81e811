package dev.muster.engine.haproxy;

import dev.muster.engine.runtime.ProxyListener;
import dev.muster.model.network.NodeAddresses;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.Release;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Writes HAProxy's configuration. Only numbers, hashes and Muster's own paths go into it. */
final class HaProxyConfig {
  static final String PAGES = "pages";

  private static final int MOST_THREADS = 4;

  private static final String AS_NOBODY = "  uid 65534\n  gid 65534\n";

  private static final String TCP_BACKEND =
      "  mode tcp\n  balance leastconn\n  no option abortonclose\n";

  private static final String HTTP_FRONTEND =
      """
        mode http
        timeout http-request 1m
        timeout http-keep-alive 15m
      """;

  /** A request that a dying replica took and never answered is sent again, if that is safe. */
  private static final String HTTP_BACKEND =
      """
        mode http
        balance roundrobin
                retry-on conn-failure empty-response
        http-request disable-l7-retry unless { method GET HEAD OPTIONS }
      """;

  /** Counts each server's answers for a URL, from its first 5xx for it. */
  private static final String COUNT_PAGES =
      """
        http-request set-var(txn.page) pathq,crc32
        http-response set-var(txn.page) srv_name,concat(/,txn.page)
        http-response track-sc0 var(txn.page) table %1$s if { status ge 500 } || { var(txn.page),in_table(%1$s) }
        http-response sc-inc-gpc0(0) if { status ge 500 }
        http-response sc-inc-gpc1(0) if { status lt 500 }
      """
          .formatted(PAGES);

  private HaProxyConfig() {}

  static String of(Path socket, List<ProxySection> sections, boolean root) {
    StringBuilder text = new StringBuilder(head(socket, sections, root));
    if (sections.stream().anyMatch(section -> section.canaries() != null)) {
      text.append(
          "backend "
              + PAGES
              + "\n  stick-table type string len 32 size 1k expire 1h store gpc0,gpc1\n");
    }
    for (ProxySection section : sections) {
      ProxyListener.Mode mode = section.listener().mode();
      text.append("\nfrontend ").append(section.frontend()).append('\n');
      for (String address : section.addresses()) {
        text.append("  bind " + address + (address.startsWith("ipv6@") ? " v6only\n" : "\n"));
      }
      text.append(
          switch (mode) {
            case TCP -> "  mode tcp\n";
            case HTTP -> HTTP_FRONTEND + "  option forwardfor\n";
            case RELAYED_HTTP ->
                HTTP_FRONTEND
                    + """
                      option forwardfor if-none
                      monitor-uri %s
                      monitor fail if { nbsrv(%s) eq 0 }
                    """
                        .formatted(PortFrontingRules.CHECK_PATH, section.name());
          });
      if (section.listener().restricted()) {
        String peers = String.join(" ", section.peers());
        text.append("  acl peers src -u " + section.listener().port() + " " + peers + "\n");
        text.append("  tcp-request connection reject unless peers\n");
      }
      if (section.canaries() != null) {
        text.append(COUNT_PAGES).append(splitRules(section));
      }
      String block = section.block();
      if (block != null) {
        // What another node has passed on goes no further.
        text.append(
            "  use_backend %1$s if { nbsrv(%2$s) eq 0 } { nbsrv(%1$s) gt 0 } !{ dst %3$s }\n"
                .formatted(section.fallback(), section.name(), NodeAddresses.of(block).host()));
      }
      text.append("  default_backend ").append(section.name()).append('\n');
      appendBackend(text, section, section.name());
      if (section.canaries() != null) {
        appendBackend(text, section, section.canaryBackend());
      }
      if (block != null) {
        appendBackend(text, section, section.fallback());
        section
            .otherNodes()
            .ifPresent(address ->
                text.append("  server " + ProxySection.OTHER_NODES + " " + address + "\n"));
      }
    }
    return text.toString();
  }

  /**
   * A client keeps a number below 100 in a cookie, so it stays on its side on every node and as the
   * share grows. Numbers are dealt in turn, in steps that spread them evenly.
   */
  private static String splitRules(ProxySection section) {
    return """
      acl canary nbsrv(%1$s) gt 0
      acl dealt var(txn.turn) -m found
      http-request set-var(txn.number) req.cook_val(muster-canary) if canary
      http-request set-var-fmt(txn.turn) %%rt if canary !{ var(txn.number) -m int 0:99 }
      http-request set-var(txn.number) var(txn.turn),mul(37),mod(100) if canary dealt
      http-response add-header set-cookie "muster-canary=%%[var(txn.number)]; Path=/; HttpOnly; SameSite=Lax" if dealt
      use_backend %1$s if canary { req.hdr(%4$s),strcmp(%3$s) eq 0 }
      use_backend %1$s if canary !{ req.hdr(%4$s) -m found } { var(txn.number),sub(%2$s) lt 0 }
    """
        .formatted(
            section.canaryBackend(),
            section.variable("percent"),
            section.variable("key"),
            Release.HEADER);
  }

  private static void appendBackend(StringBuilder text, ProxySection section, String name) {
    text.append("backend ").append(name).append('\n');
    text.append(section.listener().mode() == ProxyListener.Mode.TCP ? TCP_BACKEND : HTTP_BACKEND);
    section
        .servers()
        .forEach((id, address) -> {
          if (section.backendOf(id).equals(name)) {
            text.append("  server " + id + " " + address + " " + section.checks() + "\n");
          }
        });
  }

  /**
   * With noreuseport, binding a port that another home holds fails instead of sharing it. With
   * abortonclose, a request whose client has left is counted and not sent again. HAProxy 2.6 heeds
   * that only in the defaults.
   */
  private static String head(Path socket, List<ProxySection> sections, boolean root) {
    StringBuilder more = new StringBuilder(root ? AS_NOBODY : "");
    for (ProxySection section : sections) {
      Optional.ofNullable(section.canaries())
          .ifPresent(canaries ->
              more.append(
                  "  set-var %s int(%d)\n  set-var %s str(%s)\n"
                      .formatted(
                          section.variable("percent"),
                          canaries.percent(),
                          section.variable("key"),
                          canaries.literalKey())));
    }
    int threads = Math.min(Runtime.getRuntime().availableProcessors(), MOST_THREADS);
    return """
    global
      stats socket unix@%s mode 600 level admin
      noreuseport
      fd-hard-limit 65536
      nbthread %d
    %s
    defaults
      timeout connect 1s
      timeout client 24d
      timeout server 24d
      option clitcpka
      option abortonclose
      retries 3
      option redispatch 1
    """
        .formatted(socket, threads, more);
  }
}
