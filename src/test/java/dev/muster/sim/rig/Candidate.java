package dev.muster.sim.rig;

import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.peers.LeaderElection;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.model.ClockReading;
import dev.muster.model.ProblemException;
import dev.muster.model.state.LastReport;
import dev.muster.store.Store;
import dev.muster.store.database.LeaderElectionClient;
import dev.muster.store.database.LeadershipTerm;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.BiConsumer;

/** One life of a controller's process. Where there are two, it runs a controller while it leads. */
final class Candidate {
  final Incarnation life;
  final FaultyDatabase database;

  private final Rig rig;
  private final Site site;
  private final Controllers controllers;
  private final Path folder;
  private final String name;
  private final LeaderElection election;
  private volatile ControllerServices controller;
  private Store store;
  private LeadershipTerm term;

  Candidate(
      Rig rig, Site site, Controllers controllers, Path folder, String name, Runnable onDeath) {
    this.rig = rig;
    this.site = site;
    this.controllers = controllers;
    this.folder = folder;
    this.name = name;
    life = new Incarnation(rig, name, onDeath);
    database = new FaultyDatabase(folder, controllers, life);
    election =
        controllers.areSeveral()
            ? new LeaderElection(new LeaderElectionClient(database), name)
            : null;
  }

  void start() {
    life.drive(this::pass);
    life.run(election == null ? this::lead : this::stand);
  }

  /** Null unless it takes itself for the leader. */
  ControllerServices controller() {
    return controller;
  }

  void receive(String node, Message message) {
    life.run(() -> {
      if (controller != null && isCertain(term)) {
        controller.listener().receive(node, message);
      }
    });
  }

  private void stand() {
    ClockReading now = life.now();
    if (term != null && store != null && store.isOver()) {
      election.resign(term, 0);
    }
    long due = election.step(now);
    LeadershipTerm won = election.term().orElse(null);
    if (!Objects.equals(won, term)) {
      if (controller != null) {
        rig.trace.count("leader deposed", name);
        store.close();
      }
      controller = null;
      store = null;
      term = won;
      if (won != null) {
        lead();
      }
    }
    rig.time.after(due - now.millis(), () -> life.run(this::stand));
  }

  private void lead() {
    try {
      store = Store.open(folder, database, term);
      controller =
          ControllerAssembly.services(
              store,
              link(term, controllers.takeTheLead(this)),
              ControllerAddresses.NONE,
              life::now,
              life::wake,
              site.repositories,
              Thread::startVirtualThread);
      life.wake();
    } catch (ProblemException e) {
      life.kill();
    }
  }

  private long pass(ClockReading now) {
    ControllerServices current = controller;
    if (current == null) {
      return ClockReading.NEVER;
    }
    if (!controllers.leads(this)) {
      rig.trace.count("old leader woke", name);
    }
    long due = controllers.inPass(() -> current.loop().step(now));
    if (controllers.leads(this)) {
      for (String node : Site.NODES) {
        LastReport heard = current.registry().find(node).orElseThrow().lastReport();
        rig.tell(witness -> witness.controllerHolds(node, heard));
      }
    }
    return due;
  }

  private boolean isCertain(LeadershipTerm held) {
    return election == null || election.isCertainOf(held, life.now());
  }

  private Downlink link(LeadershipTerm held, int rank) {
    return new Downlink() {
      @Override
      public void listen(BiConsumer<String, Message> receiver) {}

      @Override
      public void send(String node, Message message) {
        if (message instanceof Message.Frame frame) {
          stream(node, frame);
        } else if (isCertain(held)) {
          life.reach(Incarnation.Point.BEFORE_SEND);
          if (message instanceof Message.Plan plan) {
            rig.tell(witness -> witness.planSent(rank, node, plan));
          }
          site.network.carry(node, false, message, site.host(node)::receive);
          life.reach(Incarnation.Point.AFTER_SEND);
        }
      }

      @Override
      public boolean isUp() {
        return !site.network.busDown;
      }
    };
  }

  /**
   * A survey runs on threads of its own while the operator, and so the whole run, waits. It gets
   * through at once or breaks at once, which leaves those threads nothing to decide.
   */
  private void stream(String node, Message.Frame frame) {
    ControllerServices current = controller;
    if (!(site.network.isOpen(node) && site.host(node).receiveAtOnce(frame))
        && !frame.closed()
        && current != null) {
      current.listener().receive(node, new Message.Frame(frame.stream(), 0, 0, null, true));
    }
  }
}
