package dev.muster.planner;

import dev.muster.compose.Folder;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.access.Org;
import dev.muster.model.jobs.Job;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.report.NodeReport;
import dev.muster.model.secrets.SecretVersionReadiness;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.source.SettingValues;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.BindFingerprints;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Installation;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.Mesh;
import dev.muster.model.state.ModuleVersion;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.ResolvedImages;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.Grant;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.naming.DerivedResourceNames;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import dev.muster.planner.workload.VersionAndSecretLookup;
import dev.muster.world.fake.FakeNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** One module for the pure planner: no store, no engine and no other module. */
public final class Planning implements VersionAndSecretLookup, OtherModulesLookup {
  public static final ModuleId APP = new ModuleId(NameValidator.DEFAULT_ORG, "app");
  public static final Installation EMPTY = Installation.empty(APP, "installation", 0);

  private final List<ModuleVersion> versions = new ArrayList<>();
  private NetworkMembers members;

  /** Stores a version whose images are resolved, and returns its inputs on the node {@code a}. */
  public DeploymentInputs add(Folder folder) {
    versions.add(new ModuleVersion(folder.load().template(), List.of(), null));
    SortedMap<String, ResolvedImage> images = new TreeMap<>();
    SortedMap<String, ImageSource> sources = new TreeMap<>();
    ModuleSpec spec = folder.spec();
    spec.services()
        .forEach((name, service) -> {
          if (service.image() != null) {
            images.put(
                name,
                new ResolvedImage(
                    "id of " + service.image().reference(),
                    null,
                    List.of(),
                    false,
                    Duration.ZERO,
                    null,
                    null));
            sources.put(name, service.image());
          }
        });
    SortedMap<String, SecretVersionRef> secrets = new TreeMap<>();
    spec.secrets()
        .keySet()
        .forEach(name -> secrets.put(name, new SecretVersionRef(1, "id of " + name, name)));
    return new DeploymentInputs(
        versions.size(),
        new TreeSet<>(List.of("a")),
        ServiceOverrides.NONE,
        secrets,
        new ResolvedImages("a", images, sources, null, new TreeMap<>(), new TreeMap<>()),
        SettingValues.NONE,
        ResolvedWiring.NONE,
        null,
        null,
        BindFingerprints.NONE,
        null,
        new TreeSet<>());
  }

  public ModulePlanningContext context(Installation installation, NodeState node) {
    return context(installation, new NodeStatesSnapshot(new TreeMap<>(Map.of("a", node))));
  }

  public ModulePlanningContext context(Installation installation, NodeStatesSnapshot fleet) {
    members = new NetworkMembers(MeshNetwork.NEW, fleet);
    return new ModulePlanningContext(
        new Mesh("mesh", "salt"),
        installation,
        fleet,
        this,
        new DerivedResourceNames("mesh", APP, Map.of()),
        this);
  }

  /** Members of the private network with 8 GiB each, whose label {@code zone} goes round. */
  public static NodeStatesSnapshot fleet(int count, int zones) {
    SortedMap<String, NodeState> nodes = new TreeMap<>();
    for (int index = 0; index < count; index++) {
      String name = "node" + index;
      FakeNetwork network = new FakeNetwork(name);
      NodeCapabilities capacity =
          new NodeCapabilities(
              new CpuAndMemory(4_000_000_000L, 8L << 30),
              List.of(),
              "linux/amd64",
              true,
              true,
              "test",
              List.of(),
              null);
      NodeReport report =
          new NodeReport(
              MessageSequenceStamp.NONE,
              new PlanPosition(0, 0),
              null,
              List.of(),
              List.of(),
              List.of(),
              null,
              null,
              capacity,
              List.of(),
              List.of(),
              network.report(),
              null,
              null);
      nodes.put(
          name,
          new NodeState(
              new Node(
                  name, "", name + ".test", new TreeMap<>(Map.of("zone", "z" + index % zones))),
              NodeState.Reach.READY,
              new LastReport(report, null)));
    }
    return new NodeStatesSnapshot(nodes);
  }

  public static NodeState node(NodeState.Reach reach, LastReport heard) {
    return new NodeState(new Node("a", "recipient", null, new TreeMap<>()), reach, heard);
  }

  public ModuleWorkload workload(DeploymentInputs inputs) {
    return context(EMPTY, node(NodeState.Reach.READY, LastReport.NOTHING))
        .renderer()
        .workload(inputs, "a");
  }

  @Override
  public ModuleVersion version(int number) {
    return versions.get(number - 1);
  }

  @Override
  public Bytes secret(SecretVersionRef secret) {
    return Bytes.of("value");
  }

  @Override
  public SecretVersionReadiness status(String key, SecretVersionRef secret) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Org org(String name) {
    return new Org(name, true, List.of(), List.of());
  }

  @Override
  public NodeOccupancy occupancy(ModuleId module) {
    return new NodeOccupancy(List.of(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
  }

  @Override
  public NetworkMembers network() {
    return members;
  }

  @Override
  public BindingInputs topology() {
    return new BindingInputs(List.of(), List.of(), List.of(), List.of());
  }

  @Override
  public List<Grant> grantsOf(ModuleId consumer) {
    return List.of();
  }

  @Override
  public List<Deployment> history(ModuleId module) {
    return List.of();
  }

  @Override
  public SortedMap<String, String> meshValues() {
    return new TreeMap<>();
  }

  @Override
  public Neighbour of(ModuleId module) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean isStale(ModuleId module) {
    return false;
  }

  @Override
  public Optional<Problem> withheld(ModuleId module) {
    return Optional.empty();
  }

  @Override
  public String seed() {
    return "seed";
  }

  @Override
  public boolean protectsAny(String org) {
    return false;
  }

  @Override
  public boolean isProtected(ModuleId module) {
    return false;
  }

  @Override
  public List<Job> jobs() {
    return List.of();
  }
}
