package dev.muster.world.data;

import dev.muster.controller.data.DataServices;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.Snapshot;
import dev.muster.model.view.ChangeResult;
import dev.muster.world.fake.FakeRuntime;
import dev.muster.world.placement.PlacementScenario;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;

/** A scenario with a repository, and with the stateful module {@code db} on {@code a}. */
abstract class DataScenario extends PlacementScenario {
  static final String ORG = NameValidator.DEFAULT_ORG;

  @Override
  protected String[] nodes() {
    return new String[] {"a", "b", "c"};
  }

  @BeforeEach
  void installWithOneRow() {
    data()
        .repositories()
        .add(null, ORG, "vault", new DataDocuments.AddRepository("/vault", new TreeMap<>(), false));
    install("db", stateful("one", "V: 1"), "a");
    rows("a").add("first");
  }

  DataServices data() {
    return world.controller().backups();
  }

  /** What the volume on a node holds. It can be changed. */
  List<String> rows(String node) {
    FakeRuntime runtime = world.node(node).runtime;
    String installation =
        world.store().query(tx -> tx.modules().installation(id("db"))).orElseThrow().id();
    return runtime.rowsIn(
        runtime
            .volumesOf(new ResourceOwner(world.mesh(), node, id("db"), installation))
            .firstEntry()
            .getValue());
  }

  void protect(Duration every, String keep) {
    data()
        .repositories()
        .protect(ORG, new DataDocuments.Protect(null, false, null, every, keep, null, false));
    world.pass(seconds(12));
  }

  List<Snapshot> snapshots() {
    return data().repositories().snapshots(id("db"), null).snapshots();
  }

  ChangeResult move(String to) {
    return data().transfers().move(id("db"), new DataDocuments.MoveData(null, null, to, ASKED));
  }

  ChangeResult restore(String to, boolean rollback, String... snapshots) {
    return data()
        .transfers()
        .restore(
            id("db"),
            new DataDocuments.RestoreData(
                null, List.of(snapshots), null, to, rollback, false, ASKED));
  }

  /** Makes one kind of work fail on a node. */
  void fail(String node, String work) {
    world.node(node).data.before =
        step -> {
          if (step.equals(work)) {
            throw Problem.of(ProblemCode.COPY_FAILED, "the " + work + " broke").exception();
          }
        };
  }
}
