package dev.muster.sim.operator;

import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.ModuleState;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.WiringChoice;
import dev.muster.sim.rig.Dice;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Site;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Installs some modules, changes them at random, and in the end mends what waits for that. */
public final class Operator {
  private static final DryRunAndOverrides INSISTING =
      new DryRunAndOverrides(false, true, true, false, null);

  private static final DryRunAndOverrides KEEPING =
      new DryRunAndOverrides(false, false, false, true, null);

  /** The modules that make sense together, each after those that it needs. */
  private static final List<List<Kind>> CASTS =
      List.of(
          List.of(Kind.WEB),
          List.of(Kind.SITE),
          List.of(Kind.API, Kind.QUEUE),
          List.of(Kind.SHOP),
          List.of(Kind.CRON),
          List.of(Kind.DB, Kind.APP),
          List.of(Kind.DB, Kind.CACHE, Kind.APP),
          List.of(Kind.CA1, Kind.PROXY, Kind.CA2));

  private final Dice dice;
  private final Site site;
  private final Terminal terminal;
  private final List<Kind> cast;
  private final List<Habit> habits;

  /** How often, in percent, a command has each flag that lifts a refusal. */
  private final int recklessness;

  private final boolean copiesData;
  private int values;

  public Operator(Rig rig, Site site, Folders folders) {
    this.dice = rig.dice;
    this.site = site;
    terminal = new Terminal(rig, site.controllers, folders);
    cast =
        Stream.concat(
                dice.pick(CASTS).stream(),
                dice.oneIn(5) ? dice.pick(CASTS).stream() : Stream.empty())
            .distinct()
            .toList();
    habits =
        Stream.concat(
                Stream.of(dice.oneOf(Habit.UP, Habit.UP_BROKEN)),
                Stream.generate(() -> dice.oneOf(Habit.values())).limit(dice.between(1, 5)))
            .toList();
    recklessness = dice.oneOf(10, 50, 90);
    copiesData = cast.stream().anyMatch(Kind::hasData) && dice.oneIn(2);
  }

  public boolean hasFloatingModules() {
    return cast.contains(Kind.API) || cast.contains(Kind.CRON) || cast.contains(Kind.SHOP);
  }

  /** {@code wait} runs after each command. */
  public void install(Runnable wait) {
    if (cast.contains(Kind.DB)) {
      terminal.setPassword("password0", DryRunAndOverrides.PLAIN);
    }
    if (copiesData) {
      terminal.protect();
    }
    if (hasFloatingModules()) {
      terminal.setGrace(dice.between(0, 15));
    }
    for (Kind kind : cast) {
      terminal.up(
          kind, 1, Kind.Flaw.NONE, somewhere(kind), false, dice.oneIn(2) ? INSISTING : KEEPING);
      wait.run();
    }
    if (cast.contains(Kind.APP) && dice.oneIn(4)) {
      terminal.up(
          Kind.APP,
          Kind.PAUSING,
          Kind.Flaw.CRASHES_AT_ONCE,
          Terminal.Where.AS_IT_IS,
          false,
          KEEPING);
      wait.run();
    }
  }

  public void act() {
    // Changes meet only in a module that is still busy with one.
    List<Kind> busy =
        cast.stream()
            .filter(each -> stateOf(each).filter(state -> !state.isIdle()).isPresent())
            .toList();
    Kind kind = dice.pick(busy.isEmpty() || dice.oneIn(2) ? cast : busy);
    DryRunAndOverrides consent =
        new DryRunAndOverrides(
            dice.oneIn(30),
            dice.percent(recklessness),
            dice.percent(recklessness),
            dice.oneIn(4),
            null);
    boolean paused =
        cast.stream()
            .anyMatch(each ->
                stateOf(each).filter(state -> state.installation().hold() != null).isPresent());
    if (stateOf(Kind.APP).filter(state -> state.installation().hold() != null).isPresent()
        && dice.oneIn(3)) {
      terminal.setPassword("password" + ++values, consent);
      return;
    }
    if (copiesData && dice.percent(40)) {
      copyData(dice.pick(cast.stream().filter(Kind::hasData).toList()));
      return;
    }
    // A value that changes during a pause is worth more than one more command that lifts it.
    if (dice.percent(paused ? 35 : 60)) {
      actOnAny(kind, consent);
      return;
    }
    switch (kind) {
      case WEB -> changeSettings(consent);
      case SITE -> {
        terminal.edit();
        // An edit need not be followed by an `up`.
        if (!dice.oneIn(5)) {
          terminal.up(
              kind,
              1,
              dice.oneIn(2) ? Kind.Flaw.NONE : dice.oneOf(Kind.Flaw.values()),
              Terminal.Where.AS_IT_IS,
              false,
              consent);
        }
      }
      case SHOP -> {
        if (dice.oneIn(4)) {
          terminal.operate(kind, new ModuleOperation.Rebalance(), consent);
        } else if (!site.controllers.isInPass()) {
          terminal.drain(node(), dice.oneIn(2));
        }
      }
      case API, QUEUE, CRON -> {
        // These wait for the end of a pass, and so cannot come within one.
        if (!site.controllers.isInPass()) {
          terminal.drain(node(), dice.oneIn(2));
        }
      }
      case CA1, CA2, PROXY -> terminal.choose(choice(), consent);
      case DB, CACHE, APP -> {
        switch (dice.between(1, 7)) {
          case 1 -> terminal.operate(Kind.APP, new ModuleOperation.RotateGrant("sql"), consent);
          case 7 -> terminal.operate(Kind.APP, new ModuleOperation.Down(true), consent);
          case 2 -> terminal.rollBackPassword(consent);
          default -> terminal.setPassword("password" + ++values, consent);
        }
      }
    }
  }

  /** Runs {@code up} with a sound version on each module that waits for the operator. */
  public void mend(Runnable wait) {
    for (Kind kind : cast) {
      Records records = site.controllers.records();
      ModuleState state = records.modules().get(kind.id());
      if (records.hasCondition(kind.id(), ".restored", ".damaged")
          || (state != null && state.installation().hold() != null)) {
        boolean keeps = state != null && !dice.oneIn(5);
        if (!(keeps
            && terminal.up(kind, 1, Kind.Flaw.NONE, Terminal.Where.AS_IT_IS, false, INSISTING))) {
          terminal.operate(kind, new ModuleOperation.Down(false), INSISTING);
        }
        wait.run();
      }
      if (site.controllers.records().hasCondition(kind.id(), ".data-missing")) {
        ModuleOperation start = new ModuleOperation.Start(List.of(), false);
        if (!terminal.operate(kind, start, DryRunAndOverrides.PLAIN)) {
          terminal.operate(kind, start, INSISTING);
        }
        wait.run();
      }
    }
  }

  private void copyData(Kind kind) {
    switch (dice.between(1, 10)) {
      case 1 -> terminal.backUp(kind);
      case 2 -> terminal.restore(kind, null, true);
      case 3, 4 -> terminal.restore(kind, null, false);
      case 5 -> terminal.restore(kind, node(), false);
      default -> terminal.move(kind, node());
    }
  }

  private void actOnAny(Kind kind, DryRunAndOverrides consent) {
    ModuleState state = stateOf(kind).orElse(null);
    boolean down = state == null || state.installation().inputs().nodes().isEmpty();
    Habit habit = down ? Habit.UP_ELSEWHERE : dice.pick(habits);
    Consumer<ModuleOperation> operate = operation -> terminal.operate(kind, operation, consent);
    switch (habit) {
      case UP, UP_BROKEN, UP_ELSEWHERE -> {
        Kind.Flaw flaw =
            habit == Habit.UP_BROKEN || dice.oneIn(10)
                ? dice.oneOf(Kind.Flaw.values())
                : Kind.Flaw.NONE;
        terminal.up(
            kind,
            dice.between(1, Kind.VERSIONS),
            flaw,
            habit == Habit.UP_ELSEWHERE ? somewhere(kind) : Terminal.Where.AS_IT_IS,
            dice.oneIn(4),
            consent);
      }
      case UP_SEVERAL_AT_ONCE -> {
        for (int ups = dice.between(2, 4); ups > 0; ups--) {
          terminal.up(
              kind,
              dice.between(1, Kind.VERSIONS),
              dice.oneIn(2) ? Kind.Flaw.NONE : dice.oneOf(Kind.Flaw.values()),
              Terminal.Where.AS_IT_IS,
              false,
              consent);
        }
      }
      case ASSIGN_OR_UNASSIGN -> {
        String node = node();
        operate.accept(
            state.installation().inputs().nodes().contains(node)
                ? new ModuleOperation.Unassign(node)
                : new ModuleOperation.Assign(node));
      }
      case SCALE ->
          operate.accept(
              new ModuleOperation.Scale(
                  new TreeMap<>(Map.of(kind.id().name(), dice.between(1, 3)))));
      case STOP_OR_START ->
          operate.accept(
              dice.oneIn(2)
                  ? new ModuleOperation.Stop(List.of())
                  : new ModuleOperation.Start(List.of(), false));
      case RESTART -> operate.accept(new ModuleOperation.Restart(List.of()));
      case ROLLBACK ->
          operate.accept(
              new ModuleOperation.Rollback(
                  dice.oneIn(2)
                      ? null
                      : dice.between(1, Math.max(1, state.installation().deployments()))));
      case RESUME -> operate.accept(new ModuleOperation.Resume());
      case CANCEL -> operate.accept(new ModuleOperation.Cancel());
      case DOWN -> operate.accept(new ModuleOperation.Down(dice.oneIn(2)));
    }
  }

  /** {@code C} is set for one node at a time, and the others for the whole module. */
  private void changeSettings(DryRunAndOverrides consent) {
    String name = dice.oneOf("A", "B", "C");
    String node = name.equals("C") ? node() : null;
    ModuleOperation operation =
        switch (dice.between(1, 6)) {
          case 1 ->
              new ModuleOperation.Unset(
                  node, List.of(name), node == null && name.equals("B") && dice.oneIn(2));
          case 2, 3 -> new ModuleOperation.Converge();
          default ->
              new ModuleOperation.Set(node, new TreeMap<>(Map.of(name, "chosen" + ++values)));
        };
    terminal.operate(Kind.WEB, operation, consent);
  }

  private WiringChoice choice() {
    Kind provider = dice.oneOf(Kind.CA1, Kind.CA2);
    List<String> homes =
        stateOf(provider)
            .map(state -> List.copyOf(state.installation().inputs().nodes()))
            .filter(nodes -> !nodes.isEmpty())
            .orElse(Site.NODES);
    String consumer = dice.oneIn(2) ? Kind.PROXY.id().name() : null;
    return switch (dice.between(1, 6)) {
      case 1, 2 ->
          new WiringChoice.Pin(node(), "ca", dice.pick(homes), provider.id().name(), consumer);
      case 3, 4 -> new WiringChoice.Unpin(node(), "ca", consumer);
      case 5 -> new WiringChoice.GiveSeat("authority", dice.pick(homes), provider.id().name());
      default -> new WiringChoice.FreeSeat("authority");
    };
  }

  private Terminal.Where somewhere(Kind kind) {
    if (kind == Kind.SHOP) {
      return Terminal.Where.AS_IT_IS;
    }
    if (kind.floats()) {
      return new Terminal.Where(List.of(), kind == Kind.QUEUE ? 1 : dice.between(1, 2));
    }
    boolean single = kind == Kind.DB || ((kind == Kind.CA1 || kind == Kind.CA2) && !dice.oneIn(3));
    return new Terminal.Where(single ? List.of(node()) : dice.some(Site.NODES), null);
  }

  private Optional<ModuleState> stateOf(Kind kind) {
    return Optional.ofNullable(site.controllers.records().modules().get(kind.id()));
  }

  private String node() {
    return dice.pick(Site.NODES);
  }
}
