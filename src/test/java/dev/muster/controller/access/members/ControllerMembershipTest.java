package dev.muster.controller.access.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.data.RepositoryClient;
import dev.muster.controller.peers.LeaderKeyAndBusInfo;
import dev.muster.controller.peers.StandbyMonitor;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.link.InProcessLink;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.access.BusAddress;
import dev.muster.model.access.ControllerAnnouncement;
import dev.muster.model.access.ControllerEnrolment;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.PortableToken;
import dev.muster.model.access.Token;
import dev.muster.model.state.Condition;
import dev.muster.model.view.ControllerView;
import dev.muster.store.ScratchDatabase;
import dev.muster.store.Store;
import dev.muster.store.database.LeaderElectionClient;
import dev.muster.support.AgeKey;
import dev.muster.trust.MeshCa;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who becomes a controller, and what the leader says of the others, on a manual clock. */
class ControllerMembershipTest {
  private static final MeshCa AUTHORITY = new MeshCa(MeshCa.create("mesh", Instant.EPOCH));

  private final ControllerAnnouncement north = presence("north", 1_000);
  private final ControllerAnnouncement south = presence("south", 2_000);
  private final List<ControllerAnnouncement> running = new ArrayList<>(List.of(north, south));
  private final List<String> busServers = new ArrayList<>(List.of(north.bus(), south.bus()));
  private long millis;
  private Store store;
  private LeaderElectionClient register;
  private ControllerServices controller;
  private MeshAdminServices access;
  private StandbyMonitor monitor;

  private final class Outside implements ControllerAddresses {
    @Override
    public HostPort api() {
      return north.api();
    }

    @Override
    public BusAddress bus() {
      return new BusAddress(north.bus(), true);
    }

    @Override
    public MeshCa authority() {
      return AUTHORITY;
    }

    @Override
    public List<HostPort> controllers() {
      return List.of(north.api(), south.api());
    }

    @Override
    public Optional<LeaderKeyAndBusInfo> leaderInfo() {
      return Optional.of(new LeaderKeyAndBusInfo("north", north.recipient(), true, busServers));
    }
  }

  private static ControllerAnnouncement presence(String name, int port) {
    return new ControllerAnnouncement(
        name,
        AgeKey.generate().recipient(),
        new HostPort(name, port),
        "tls://" + name + ":" + (port + 1),
        new HostPort(name, port + 2),
        new ControllerAnnouncement.OwnNode(name, AgeKey.generate().recipient(), name),
        PortableToken.hash("home of " + name),
        null);
  }

  @BeforeEach
  void start(@TempDir Path folder) {
    store = ScratchDatabase.open(folder);
    register = new LeaderElectionClient(new ScratchDatabase(folder));
    running.forEach(register::enter);
    newLeader();
    pass(2);
  }

  @AfterEach
  void stop() {
    register.close();
    store.close();
  }

  private ClockReading now() {
    return new ClockReading(millis, Instant.EPOCH.plusMillis(millis));
  }

  private void newLeader() {
    controller =
        ControllerAssembly.services(
            store,
            new InProcessLink(),
            new Outside(),
            this::now,
            () -> {},
            RepositoryClient.RESTIC,
            Thread::startVirtualThread);
    monitor =
        new StandbyMonitor(
            store, controller.registry(), controller.signal(), new Outside()::leaderInfo);
    access = ControllerAssembly.access(store, controller, new Outside(), null, () -> now().wall());
  }

  private void pass(int seconds) {
    for (int second = 0; second < seconds; second++, millis += 1_000) {
      running.forEach(register::beat);
      monitor.step(now(), new ArrayList<>());
    }
  }

  private List<String> conditions() {
    return store.read(tx -> tx.conditions().all()).stream().map(Condition::id).toList();
  }

  private PortableToken invite(String name) {
    return PortableToken.parse(
        access.controllers().add(name, new MeshAdminRequest.AddController(3_600, false)).token(),
        PortableToken.Kind.CONTROLLER);
  }

  private void join(PortableToken ticket, String recipient) {
    access
        .controllers()
        .join(new ControllerEnrolment.Request(ticket.name(), ticket.secret(), recipient));
  }

  @Test
  void aStandbyThatIsGoneIsAConditionThroughAChangeOfLeaderUntilItIsBack() {
    running.remove(south);
    busServers.remove(south.bus());
    pass(10);
    assertThat(conditions()).isEmpty();
    pass(10);
    assertThat(conditions()).containsExactly("controller.south.unreachable");

    newLeader();
    pass(5);
    assertThat(ControllerView.summary(access.controllers().list()))
        .isEqualTo("north (leader), south (unreachable)");

    running.add(south);
    pass(1);
    assertThat(conditions()).isEmpty();
  }

  @Test
  void aStandbyThatRunsButCouldNotStandInSaysWhy() {
    running.set(1, south.withTrouble("the store has a format that this Muster does not know"));
    busServers.remove(south.bus());
    pass(20);

    assertThat(store.<List<Condition>>read(tx -> tx.conditions().all()))
        .extracting(Condition::message)
        .satisfiesExactly(
            unfit -> assertThat(unfit).contains("cannot take over: the store has a format"),
            apart -> assertThat(apart).contains("the others cannot reach at south:2002"));
  }

  @Test
  void aTokenGivesTheKeyToOneHomeAndOnlyInTime() {
    PortableToken replaced = invite("west");
    PortableToken ticket = invite("west");
    PortableToken late = invite("east");
    String home = AgeKey.generate().recipient();

    assertThatThrownBy(() -> join(replaced, home)).hasMessageContaining("does not know this token");
    assertThatThrownBy(() -> join(ticket, "no key")).hasMessageContaining("not an age recipient");
    join(ticket, home);
    assertThatThrownBy(() -> join(ticket, AgeKey.generate().recipient()))
        .hasMessageContaining("used already");
    millis += Duration.ofHours(1).toMillis();
    join(ticket, home);
    assertThatThrownBy(() -> join(late, home)).hasMessageContaining("expired");
    assertThatThrownBy(() -> invite("south"))
        .hasMessageContaining("a controller of this mesh already");
  }

  @Test
  void aRemovedControllerLosesItsRowItsHomesTokenAndTheHoldOnItsNode() {
    MeshAdminRequest.RemoveNode removal = new MeshAdminRequest.RemoveNode(false, false);
    assertThat(access.tokens().holderOf("home of south")).contains(Token.HOME);
    assertThatThrownBy(() -> access.nodes().remove("south", removal))
        .hasMessageContaining("own machine");
    access.controllers().remove("south", true);
    assertThat(register.beat(south)).isTrue();

    assertThat(access.controllers().remove("south", false).warnings())
        .extracting(Problem::code)
        .containsExactly("keys-left", "node-left");

    assertThat(register.beat(south)).isFalse();
    assertThat(access.tokens().holderOf("home of south")).isEmpty();
    access.nodes().remove("south", removal);
    pass(30);
    assertThat(controller.registry().fleet().nodes()).containsOnlyKeys("north");
    assertThat(conditions()).isEmpty();
  }

  @Test
  void anotherHomeOfTheSameNameGetsNeitherTheRowNorTheNode() {
    ControllerAnnouncement twin = presence("south", 3_000);
    register.enter(twin);
    assertThat(register.beat(twin)).isFalse();

    ControllerAnnouncement west = presence("west", 4_000);
    register.enter(
        new ControllerAnnouncement(
            "west",
            west.recipient(),
            west.api(),
            west.bus(),
            west.cluster(),
            twin.node(),
            "",
            null));
    pass(2);
    assertThat(controller.registry().find("south").orElseThrow().node().recipient())
        .isEqualTo(south.node().recipient());
  }
}
