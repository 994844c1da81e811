package dev.muster.engine.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ResourceUsage;
import dev.muster.model.ModuleId;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.spec.Port;
import dev.muster.support.SafeFiles;
import dev.muster.testbed.TestPorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProcessResourcesTest extends ProcessTestBase {
  private static final ResourceOwner OWNER = ProcessNode.OWNER;

  @Test
  void dataOutlivesRevisionsAndTheCopyOfTheFilesDoesNot() throws IOException {
    Service service =
        Service.shell(
            "echo x | tee -a page >>\"$MUSTER_DATA_DIR/n\"; cat page \"$MUSTER_DATA_DIR/n\"");
    service.files = node.bundle("page", "page\n");
    assertThat(node.output(service)).containsExactly("page", "x", "x");
    node.runtime().remove(node.instance(service));

    service.revision = "r2";
    assertThat(node.output(service)).containsExactly("page", "x", "x", "x");
    service.slot = 2;
    assertThat(node.output(service)).containsExactly("page", "x", "x");
    assertThat(node.runtime().data(OWNER))
        .map(PersistentDataItem::key)
        .containsExactly("web.1", "web.2");
  }

  @Test
  void anEmptyDataFolderIsNoData() {
    assertThat(node.output(Service.shell("ls -A \"$MUSTER_DATA_DIR\""))).isEmpty();
    assertThat(node.runtime().data(OWNER)).isEmpty();
  }

  @Test
  void aPurgeReachesOnlyItsOwnInstallation() {
    node.output(Service.shell("touch \"$MUSTER_DATA_DIR/rows\""));
    Path data = Path.of(node.runtime().data(OWNER).getFirst().location());

    node.runtime().purge(new ResourceOwner("mesh", "node", OWNER.module(), "earlier"));
    assertThat(data.resolve("rows")).exists();
    node.runtime().purge(OWNER);
    assertThat(data.getParent()).isEmptyDirectory();
  }

  @Test
  void aForeignFolderIsRefusedAndLeftWhole() throws IOException {
    Path foreign = Files.createDirectories(node.root.resolve("st ate/data/shop-web-1"));
    Files.writeString(foreign.resolve("theirs"), "kept");
    Service service = new Service("true");

    assertThat(problemOf(() -> node.prepare(service)).message()).contains(foreign.toString());
    assertThat(problemOf(() -> node.runtime().start(service.launch())).code())
        .isEqualTo("foreign-resource");
    node.runtime().purge(OWNER);
    assertThat(foreign.resolve("theirs")).hasContent("kept");
  }

  @Test
  void tidyKeepsOnlyTheFilesInUse() throws IOException {
    Service service = new Service("cat", "page");
    service.files = node.bundle("page", "old");
    node.prepare(service);
    service.files = node.bundle("page", "new");
    node.prepare(service);

    node.runtime().tidy(OWNER, List.of(service.launch().service()));
    Path cache = node.root.resolve("st ate/bundles");
    assertThat(SafeFiles.list(SafeFiles.list(cache).getLast()))
        .map(SafeFiles::name)
        .containsExactly(service.files);
    node.runtime().tidy(OWNER, List.of());
    assertThat(SafeFiles.list(cache)).containsExactly(cache.resolve(".mirrors"));
    assertThat(cache.resolve(".mirrors")).isEmptyDirectory();
  }

  @Test
  void anAllocatedPortIsKeptForItsSlotUnlessItIsInUse() {
    Service service = Service.shell("echo $HOST $PORT $PORT_90; exec sleep 300");
    service.ports.add(new Port(80, null, "127.0.0.1", "tcp", null));
    service.ports.add(new Port(90, null, null, "tcp", null));
    ReplicaInstance first = node.start(service);
    InetSocketAddress web = node.runtime().reach(first, 80);
    int admin = node.runtime().reach(first, 90).getPort();
    assertThat(ProcessNode.soon().until(() -> node.log(first), log -> !log.isEmpty()))
        .containsExactly("127.0.0.1 " + web.getPort() + " " + admin);

    node.runtime().remove(first);
    node.reopen();
    service.revision = "r2";
    assertThat(node.start(service).endpoints()).isEqualTo(first.endpoints());
    service.revision = "r3";
    assertThat(node.runtime().reach(node.start(service), 80)).isNotEqualTo(web);
  }

  @Test
  void aTakenPortIsRefusedWithItsHolderUnlessThatIsTheOwner() throws IOException {
    Service service = new Service("sleep", "300");
    int port = TestPorts.take();
    service.ports.add(new Port(80, String.valueOf(port), null, "tcp", null));
    try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      Problem problem = node.runtime().check(service.workload()).getFirst();
      assertThat(problem.message()).contains("pid " + ProcessHandle.current().pid());
      assertThat(problem.key()).isEqualTo("services.web.ports");
    }
    TestPorts.awaitFree(port);

    node.start(service);

    assertThat(node.runtime().check(service.workload())).isEmpty();
    service.owner = new ResourceOwner("mesh", "node", new ModuleId("default", "blog"), "first");
    assertThat(node.runtime().check(service.workload()).getFirst().message())
        .contains("service web of module shop");
  }

  @Test
  void whatAProcessCannotHonourIsReportedTogether() {
    Service service = new Service();
    service.stopSignal = "SIGNOPE";
    service.secret("../escape", "value", null);

    assertThat(node.runtime().check(service.workload()))
        .map(Problem::key)
        .containsExactly("services.web", "services.web.stop_signal", "services.web.secrets");
  }

  @Test
  void aDamagedFolderHidesNoOtherAndDoctorNamesIt() throws IOException {
    node.start(new Service("sleep", "300"));
    assertThat(node.runtime().diagnose())
        .map(DoctorFinding::level)
        .containsExactly(DoctorFinding.Level.OK);
    Path damaged = Files.createDirectory(node.root.resolve("st ate/instances/damaged"));
    Files.writeString(damaged.resolve("instance.json"), "{");

    node.reopen();

    assertThat(node.instances()).hasSize(1);
    assertThat(node.runtime().diagnose().getFirst().message()).contains(damaged.toString());
  }

  @Test
  void usageCountsWhatAReplicaHasStartedAndNoOtherReplica() {
    Service busy =
        Service.shell(
            "setsid sh -c 'x=$(head -c 30000000 /dev/zero | tr \"\\\\0\" a); echo held; sleep 300;"
                + " :' & exec sleep 300");
    Service idle = Service.shell("exec sleep 300");
    idle.slot = 2;
    ReplicaInstance first = node.start(busy);
    ReplicaInstance second = node.start(idle);
    ProcessNode.soon().until(() -> node.log(first).contains("held"));

    Map<ReplicaInstance, ResourceUsage> usage = node.runtime().usage(List.of(first, second));

    assertThat(usage.get(first).memoryBytes()).isGreaterThan(30_000_000);
    assertThat(usage.get(first).cpu()).isGreaterThan(usage.get(second).cpu());
    assertThat(usage.get(second).memoryBytes()).isBetween(1L, 10_000_000L);
  }
}
