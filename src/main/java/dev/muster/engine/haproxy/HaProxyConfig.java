package dev.muster.engine.haproxy;

import dev.muster.engine.runtime.ProxyListener;
import dev.muster.model.network.NodeAddresses;
import dev.muster.model.plan.PortFrontingRules;
import java.nio.file.Path;
import java.util.List;

/** Writes HAProxy's configuration. Only numbers, hashes and Muster's own paths go into it. */
final class HaProxyConfig {
  private static final int MOST_THREADS = 4;

  private static final String AS_NOBODY = "  uid 65534\n  gid 65534\n";

  private static final String TCP_BACKEND = "  mode tcp\n  balance leastconn\n";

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

  private HaProxyConfig() {}

  static String of(Path socket, List<ProxySection> sections, boolean root) {
    StringBuilder text = new StringBuilder(head(socket, root));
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
      String block = section.block();
      if (block != null) {
        // What another node has passed on goes no further.
        text.append(
            "  use_backend %1$s if { nbsrv(%2$s) eq 0 } { nbsrv(%1$s) gt 0 } !{ dst %3$s }\n"
                .formatted(section.fallback(), section.name(), NodeAddresses.of(block).host()));
      }
      text.append("  default_backend ").append(section.name()).append('\n');
      text.append("backend ").append(section.name()).append('\n');
      text.append(mode == ProxyListener.Mode.TCP ? TCP_BACKEND : HTTP_BACKEND);
      section
          .servers()
          .forEach((id, address) ->
              text.append("  server " + id + " " + address + " " + section.checks() + "\n"));
      if (block != null) {
        text.append("backend ").append(section.fallback()).append('\n');
        text.append(mode == ProxyListener.Mode.TCP ? TCP_BACKEND : HTTP_BACKEND);
        section
            .otherNodes()
            .ifPresent(address ->
                text.append("  server " + ProxySection.OTHER_NODES + " " + address + "\n"));
      }
    }
    return text.toString();
  }

  /** With noreuseport, binding a port that another home holds fails instead of sharing it. */
  private static String head(Path socket, boolean root) {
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
      retries 3
      option redispatch 1
    """
        .formatted(socket, threads, root ? AS_NOBODY : "");
  }
}
