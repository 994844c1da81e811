package dev.muster.sim.rig;

import dev.muster.model.state.Node;
import dev.muster.world.fake.FakeRepositories;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A mesh: its machines, its controllers and the network between them. */
public final class Site implements AutoCloseable {
  public static final List<String> NODES = List.of("a", "b", "c");

  public final Network network;
  public final FakeRepositories repositories = new FakeRepositories();
  public final Controllers controllers;

  private final Rig rig;
  private final SortedMap<String, Host> hosts = new TreeMap<>();
  private boolean healed;

  public Site(Rig rig, Path folder, boolean severalControllers) {
    this.rig = rig;
    network = new Network(rig, NODES);
    NODES.forEach(name -> hosts.put(name, new Host(rig, this, name, folder)));
    controllers = new Controllers(rig, this, folder, severalControllers);
  }

  private static String addressOf(String node) {
    return "192.0.2." + (int) node.charAt(0);
  }

  public void start() {
    for (Host host : hosts.values()) {
      controllers.enrol(
          new Node(host.name, host.key.recipient(), addressOf(host.name), new TreeMap<>()));
    }
    controllers.heal();
    hosts.values().forEach(Host::start);
  }

  public Host host(String name) {
    return hosts.get(name);
  }

  public List<Host> hosts() {
    return List.copyOf(hosts.values());
  }

  public String mesh() {
    return controllers.mesh();
  }

  public List<Run> running() {
    return hosts.values().stream().flatMap(host -> host.containers.alive().stream()).toList();
  }

  /** Ends every fault, and waits for the messages that are still on their way. */
  public void heal() {
    healed = true;
    rig.trace.note("everything is healed");
    network.heal();
    hosts.values().forEach(Host::heal);
    controllers.heal();
    rig.time.pass(network.untilEmpty());
  }

  /** How long a process stays dead. */
  int downtime() {
    return healed ? 1 : rig.dice.anyScale(10, 30_000);
  }

  @Override
  public void close() {
    controllers.close();
  }
}
