package dev.muster.sim;

import dev.muster.model.NameValidator;
import dev.muster.model.plan.Order;
import dev.muster.model.state.Condition;
import dev.muster.model.view.Status;
import dev.muster.sim.invariant.Convergence;
import dev.muster.sim.invariant.CountsAddUp;
import dev.muster.sim.invariant.DamageStaysSmall;
import dev.muster.sim.invariant.DataIsKept;
import dev.muster.sim.invariant.DueTimesRunOnce;
import dev.muster.sim.invariant.FilesAreCurrent;
import dev.muster.sim.invariant.NewsOnlyAdvance;
import dev.muster.sim.invariant.NoGuessedBinding;
import dev.muster.sim.invariant.NoStartFromOldFiles;
import dev.muster.sim.invariant.NoStartOnOtherData;
import dev.muster.sim.invariant.OneCopyTakesWrites;
import dev.muster.sim.invariant.OneShotRunsOnce;
import dev.muster.sim.invariant.OrderHoldsAcrossNodes;
import dev.muster.sim.invariant.PasswordsAgree;
import dev.muster.sim.invariant.PauseHolds;
import dev.muster.sim.invariant.PlansOnlyAdvance;
import dev.muster.sim.invariant.ProvidersAreReached;
import dev.muster.sim.invariant.RestoreTakesNothingBack;
import dev.muster.sim.invariant.SettingsAreKept;
import dev.muster.sim.invariant.StatefulStaysPut;
import dev.muster.sim.invariant.StrangersAreLeftAlone;
import dev.muster.sim.invariant.SuccessIsEarned;
import dev.muster.sim.invariant.VerdictIsOwn;
import dev.muster.sim.operator.Folders;
import dev.muster.sim.operator.Operator;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Trace;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.nio.file.Path;
import java.util.List;

/** One run: a mesh is set up, changed and harmed at random, healed, and has to come to rest. */
final class Simulation {

  /** Longer than any one deadline of Muster's. */
  private static final long PATIENCE_MILLIS = 20 * 60_000;

  /** Longer than Muster waits before it tries anything again, and than a command may hang. */
  private static final long RETRY_MILLIS = 200_000;

  /** Long enough for ill health to be stated twice. */
  private static final long CALM_MILLIS = 12_000;

  /** {@code failure} is null if it passed. */
  record Result(long seed, Trace trace, Throwable failure) {}

  private final Rig rig;
  private final Site site;
  private final Operator operator;
  private final Saboteur saboteur;

  private Simulation(Rig rig, Site site, Folders folders) {
    this.rig = rig;
    this.site = site;

    List.of(
            new Chronicle(rig.trace),
            new SuccessIsEarned(rig, site),
            new NoGuessedBinding(rig),
            new SettingsAreKept(rig, site),
            new DataIsKept(rig),
            new NoStartOnOtherData(rig, site),
            new StrangersAreLeftAlone(site),
            new PlansOnlyAdvance(rig),
            new NewsOnlyAdvance(rig),
            new RestoreTakesNothingBack(rig),
            new StatefulStaysPut(rig),
            new OneCopyTakesWrites(rig, site),
            new PasswordsAgree(rig, site),
            new FilesAreCurrent(rig, site, folders),
            new NoStartFromOldFiles(rig, site),
            new DamageStaysSmall(rig),
            new ProvidersAreReached(rig, site),
            new VerdictIsOwn(rig, site),
            new PauseHolds(rig, site),
            new OrderHoldsAcrossNodes(rig, site),
            new OneShotRunsOnce(rig),
            new DueTimesRunOnce(rig, site),
            new CountsAddUp(rig, site),
            new Convergence(rig, site))
        .forEach(rig::add);
    rig.add(
        new Witness() {
          @Override
          public void engineSaved(Order order) {
            site.host(order.owner().node()).supply(order, folders::open);
          }
        });
    operator = new Operator(rig, site, folders);
    saboteur = new Saboteur(rig, site, operator.hasFloatingModules());
  }

  /** {@code folder} is new, and is the run's own. */
  static Result run(long seed, Path folder, Folders folders) {
    QuickCrypto.seed(seed);
    Rig rig = new Rig(seed);
    try (Site site = new Site(rig, folder, rig.dice.oneIn(4))) {
      new Simulation(rig, site, folders).play();
      return new Result(seed, rig.trace, null);
    } catch (Violation | RuntimeException | AssertionError | StackOverflowError e) {
      return new Result(seed, rig.trace, e);
    }
  }

  private void play() {
    site.start();
    rig.time.pass(2_000);
    operator.install(this::awaitIdle);
    saboteur.mayBackUp();
    for (int turns = rig.dice.between(5, 13); turns > 0; turns--) {
      // A fault does most harm while a change is under way.
      for (int faults = rig.dice.oneOf(0, 1, 1, 1, 2); faults > 0; faults--) {
        rig.time.after(rig.dice.anyScale(1, 5_000) - 1, saboteur::strike);
      }
      rig.time.pass(rig.dice.oneIn(3) ? rig.dice.anyScale(1, 3_000) : 0);
      if (rig.dice.oneIn(8)) {
        site.controllers.interruptWith(operator::act);
      } else {
        operator.act();
      }
      rig.time.pass(
          rig.dice.oneIn(2) ? rig.dice.anyScale(10, 5_000) : rig.dice.between(5_000, 15_000));
      saboteur.mayBackUp();
    }
    saboteur.stop();
    site.heal();
    awaitRest();
    operator.mend(this::awaitRest);
    for (Condition condition : site.controllers.records().conditions()) {
      if (condition.id().endsWith(".restored")) {
        throw new Violation(
            "convergence", condition.id() + " holds, though the operator did as it says");
      }
    }
  }

  private void awaitIdle() {
    long end = rig.time.now() + PATIENCE_MILLIS;
    while (!site.controllers.records().isIdle()) {
      if (rig.time.now() > end) {
        throw new Violation("convergence", "a deployment or a rotation never ends");
      }
      rig.time.pass(100);
    }
  }

  /** A mesh is at rest once nothing has been stored for a while. Soon after, it has to be right. */
  private void awaitRest() {
    long end = rig.time.now() + PATIENCE_MILLIS;
    long calmSince = rig.time.now();
    String wrong = "";
    while (rig.time.now() < end) {
      awaitIdle();
      Records records = site.controllers.records();
      rig.time.pass(CALM_MILLIS);
      if (!site.controllers.records().equals(records)) {
        calmSince = rig.time.now();
        continue;
      }
      try {
        Status status =
            site.controllers
                .operate(controller -> controller.reports().status(NameValidator.DEFAULT_ORG, null))
                .orElseThrow(() -> new Violation("convergence", "no controller leads"));
        rig.tell(witness -> witness.atRest(records, status));
        return;
      } catch (Violation e) {
        wrong = "; " + e.getMessage();
        if (rig.time.now() - calmSince > RETRY_MILLIS) {
          throw e;
        }
      }
    }
    throw new Violation("convergence", "the store never stops changing" + wrong);
  }
}
