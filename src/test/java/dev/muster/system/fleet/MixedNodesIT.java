package dev.muster.system.fleet;

import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.DockerRelease;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestRegistry;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nodes that differ in their image store or their architecture run one module. */
@Order(1)
@Tag(Turns.HEAVY)
class MixedNodesIT {
  private static final String SERVICE =
      "{%s, command: [sleep, '3600'], stop_grace_period: 0s, deploy: {update_config: {monitor: 0s}}}";
  private static final String SMALL = "small";

  @OnEachFleet(of = Fleet.Kind.CONTAINERS)
  void aPulledAndABuiltImageRunOnBothStoresWhicheverResolvesThem(Fleet fleet) throws IOException {
    Muster muster = fleet.muster();
    // The first node by name resolves: core has the containerd store, and east has overlay2.
    for (List<String> nodes : List.of(List.of(CORE, EAST), List.of(EAST, WEST))) {
      String name = "stores-" + nodes.getFirst();
      muster.write(
          name + "/Dockerfile",
          "FROM " + TestImages.BUSYBOX + "\nRUN cat /proc/sys/kernel/random/uuid >/variant");
      try (TestRegistry registry = registry(fleet)) {
        DockerHost core = fleet.core().docker();
        String local = TestImages.labelled(core, "linux/amd64", name);
        String image = registry.push(local, "app:1");
        core.docker("rmi", local);
        String compose = compose(image);

        muster.up(name, compose, "--on", nodes.getFirst(), "--on", nodes.getLast()).expect(0);

        for (String node : nodes) {
          assertThat(variant(muster, node, name, "pulled")).isEqualTo(name);
          assertThat(variant(muster, node, name, "built"))
              .isEqualTo(variant(muster, nodes.getFirst(), name, "built"));
        }
        // A copy from another node would have no name: each has pulled, with the login.
        assertThat(fleet.machine(nodes.getLast()).docker().docker("images", "--digests"))
            .contains(registry.address());
        assertThat(muster.up(name, compose, "--json").outcome()).isEqualTo("unchanged");
      }
      muster.ok("down", name, "--purge");
    }
  }

  @Test
  void eachArchitectureGetsItsOwnVariantOrIsRefusedByName() throws IOException {
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS);
        TestRegistry registry = registry(fleet)) {
      fleet.serve(fleet.core(), "--node", CORE);
      fleet.join(fleet.add(SMALL, DockerRelease.I386));
      Muster muster = fleet.muster();
      DockerHost core = fleet.core().docker();
      Muster.eventually()
          .untilAsserted(() ->
              assertThat(muster.ok("node", "ls").out())
                  .containsPattern("core .* linux/amd64")
                  .containsPattern("small .* linux/386"));
      String wide = TestImages.labelled(core, "linux/amd64", "64 bits");
      String both =
          registry.pushVariants("both:1", wide, TestImages.labelled(core, "linux/386", "32 bits"));
      muster.write(
          "mixed/Dockerfile",
          "FROM " + both + "\nARG TARGETARCH\nRUN echo built for $TARGETARCH >>/variant");
      String compose = compose(both);

      muster.up("mixed", compose, "--on", CORE).expect(0);
      // The tag moves on, and a node that comes later still gets the release that runs.
      registry.pushVariants(
          "both:1",
          TestImages.labelled(core, "linux/amd64", "64 bits, later"),
          TestImages.labelled(core, "linux/386", "32 bits, later"));
      muster.ok("assign", SMALL, "mixed");

      assertThat(variant(muster, CORE, "mixed", "pulled")).isEqualTo("64 bits");
      assertThat(variant(muster, SMALL, "mixed", "pulled")).isEqualTo("32 bits");
      assertThat(variant(muster, CORE, "mixed", "built"))
          .startsWith("64 bits")
          .endsWith("built for amd64");
      assertThat(variant(muster, SMALL, "mixed", "built"))
          .startsWith("32 bits")
          .endsWith("built for 386");
      assertThat(muster.up("mixed", compose, "--json").outcome()).isEqualTo("unchanged");

      muster.up("mixed", compose, "--pull").expect(0);
      assertThat(variant(muster, SMALL, "mixed", "pulled")).isEqualTo("32 bits, later");

      for (String image :
          List.of(registry.push(wide, "single:1"), registry.pushVariants("listed:1", wide), wide)) {
        Muster.Result refused = muster.up("mixed", compose(image), "--json").expect(1);
        assertThat(refused.out()).contains("image-platform", "node " + SMALL, "linux/386");
      }
      assertThat(variant(muster, CORE, "mixed", "pulled")).isEqualTo("64 bits, later");
    }
  }

  /** Only the user who runs {@code up} has its login. */
  private static TestRegistry registry(Fleet fleet) throws IOException {
    DockerHost core = fleet.core().docker();
    TestRegistry registry = TestRegistry.startForAll(core);
    registry.logIn(Path.of(core.environment().get("DOCKER_CONFIG")));
    return registry;
  }

  private static String compose(String image) {
    return "services: {pulled: %s, built: %s}"
        .formatted(SERVICE.formatted("image: '" + image + "'"), SERVICE.formatted("build: ."));
  }

  private static String variant(Muster muster, String node, String module, String service) {
    return muster.ok("exec", "--node", node, module, service, "cat", "/variant").out().strip();
  }
}
