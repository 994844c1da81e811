package dev.muster.system.fleet;

import dev.muster.testbed.TestImages;

/** Modules that listen and dial, for the tests of the private network. */
final class NetworkModules {
  /** Serves {@code $NAME} and the caller's address on port 80, and a megabyte as {@code /large}. */
  static final String SERVE =
      """
      [sh, -c, 'mkdir -p www/cgi-bin; head -c 1000000 /dev/zero >www/large; printf "#!/bin/sh\\necho\\necho $$NAME \\$$REMOTE_ADDR\\n" >www/cgi-bin/who;
          chmod +x www/cgi-bin/who; exec busybox httpd -f -h www -p $${HOST:-0.0.0.0}:$${PORT:-80}']\
      """;

  private static final String CONTAINER = "image: \"" + TestImages.BUSYBOX + "\", init: true";
  private static final String PROCESS = "x-muster: {runtime: process}";

  private NetworkModules() {}

  static String server(String name, String keys) {
    return "  %s: {%s, command: %s, environment: {NAME: %s}, healthcheck: {x-muster: {tcp: 80}, interval: 200ms}, deploy: {update_config: {monitor: 0s}}, %s}\n"
        .formatted(name, CONTAINER, SERVE, name, keys);
  }

  static String provider(String provision, boolean container, String version) {
    return """
    x-muster: {provides: {%s: {service: app, port: 80, shared: true}}}
    services:
      app: {%s, command: %s, environment: {NAME: "%s"}, healthcheck: {x-muster: {tcp: 80}, interval: 200ms}, deploy: {update_config: {monitor: 0s}}}
    """
        .formatted(provision, container ? CONTAINER : PROCESS, SERVE, version);
  }

  /** Its service {@code app} has the provider's address in {@code $AT}. */
  static String consumer(String provision, boolean container) {
    String idle =
        Modules.idle(TestImages.BUSYBOX, provision + ": {as: P}", "AT: '${P_HOST}:${P_PORT}'");
    return container ? idle : idle.replace("image: " + TestImages.BUSYBOX, PROCESS);
  }

  /** A script that prints who answers at an address, and as whom it sees the caller. */
  static String ask(String at) {
    return "busybox timeout 4 busybox wget -Y off -qO- http://" + at + "/cgi-bin/who";
  }
}
