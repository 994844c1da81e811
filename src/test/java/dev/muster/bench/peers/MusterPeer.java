package dev.muster.bench.peers;

import dev.muster.system.Muster;
import dev.muster.testbed.DockerHost;
import java.io.IOException;
import java.util.List;

/** {@code ./muster}, with its embedded controller running. */
public final class MusterPeer implements Peer {
  private final Muster muster;

  public MusterPeer(DockerHost engine) {
    muster = Muster.on(engine);
    muster.ok("status");
  }

  @Override
  public String name() {
    return "Muster";
  }

  @Override
  public void start(App app) {
    up(app).expect(0);
  }

  @Override
  public void deploy(App app) {
    up(app);
  }

  @Override
  public void remove(App app) {
    muster.ok("down", app.name(), "--purge");
  }

  @Override
  public void status(App app) {
    muster.ok("status");
  }

  @Override
  public List<ProcessHandle> processes() {
    return List.of(muster.controller().orElseThrow());
  }

  private Muster.Result up(App app) {
    return muster.up(
        app.name(),
        app.compose(
            app.port() == 0
                ? ""
                : "ports: [{target: 8080, published: '%d', app_protocol: %s}]"
                    .formatted(app.port(), app.status() == 0 ? "tcp" : "http")));
  }

  @Override
  public void close() throws IOException {
    muster.close();
  }
}
