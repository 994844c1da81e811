package dev.muster.sim.rig;

import dev.muster.controller.ControllerServices;
import dev.muster.controller.restore.RestoreLoop;
import dev.muster.link.Message;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.ModuleId;
import dev.muster.model.Words;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.state.Node;
import dev.muster.store.Store;
import dev.muster.store.dump.Dump;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** The store, with one controller on it or with two that take turns to lead. */
public final class Controllers {
  /** What is wrong with the database. */
  public enum Trouble {
    NONE,
    REFUSES,
    /** It commits, and the answer is lost. */
    DOES_NOT_CONFIRM,
    DOWN
  }

  /** The store at one moment. */
  public record Backup(byte[] dump, Instant takenAt) {}

  final Answers answers = new Answers();
  Trouble trouble = Trouble.NONE;

  private final Rig rig;
  private final Site site;
  private final Path folder;
  private final List<String> names;
  private final Map<String, Candidate> candidates = new ConcurrentSkipListMap<>();

  /** The simulator's own way in, which no fault touches. */
  private final Store inspector;

  private final Connection keeper;

  private Records records = Records.NONE;
  private volatile Candidate leader;
  private int terms;
  private boolean inPass;
  private final Set<String> unread = new TreeSet<>();
  private Runnable interruption;

  Controllers(Rig rig, Site site, Path root, boolean several) {
    this.rig = rig;
    this.site = site;
    folder = root.resolve("store");
    MemoryDatabase database = new MemoryDatabase(folder);
    keeper = database.create();
    inspector = Store.open(folder, database, null);
    if (rig.dice.oneIn(2)) {
      inspector.update(tx -> tx.network().save(MeshNetwork.NEW.withMode(MeshNetwork.Mode.PLAIN)));
    }
    names = several ? List.of("controller 1", "controller 2") : List.of("the controller");
  }

  public boolean areSeveral() {
    return names.size() > 1;
  }

  public boolean isInPass() {
    return inPass;
  }

  public Records records() {
    return records;
  }

  /** The process that last took the lead, whatever has become of it. */
  public Incarnation leader() {
    return leader.life;
  }

  /** Runs an operator's command. It is empty where no controller answered. */
  public <T> Optional<T> operate(Function<ControllerServices, T> command) {
    ControllerServices controller = leader.controller();
    List<T> answer = new ArrayList<>();
    if (controller != null && leader.life.isRunning()) {
      boolean within = inPass;
      inPass = false;
      try {
        leader.life.run(() -> answer.add(command.apply(controller)));
      } finally {
        inPass = within;
        read();
      }
    }
    return answer.stream().findFirst();
  }

  /** Runs a command between two transactions of a pass, as a thread of the API may. */
  public void interruptWith(Runnable command) {
    interruption = command;
  }

  public void setTrouble(Trouble next) {
    trouble = next;
    if (next == Trouble.DOWN) {
      candidates.values().forEach(each -> each.database.disconnect());
    }
  }

  public Backup backUp() {
    ByteArrayOutputStream dump = new ByteArrayOutputStream();
    inspector.snapshot((connection, _) -> Dump.write(connection, dump));
    return new Backup(dump.toByteArray(), leader.life.now().wall());
  }

  /** The controllers are lost with their store, and new ones start from the backup. */
  public void restore(Backup backup) {
    candidates.values().forEach(each -> each.life.kill());
    try {
      keeper.setAutoCommit(false);
      Dump.open(new ByteArrayInputStream(backup.dump())).replace(keeper);
      keeper.setAutoCommit(true);
    } catch (IOException | SQLException e) {
      throw new IllegalStateException(e);
    }
    records = inspector.read(tx -> Records.NONE.reread(tx, Records.TABLES));
    rig.tell(witness -> witness.restored(records));
    inspector.update(tx ->
        RestoreLoop.prepare(
            tx, backup.takenAt(), Incarnation.BEGINNING.plusMillis(rig.time.now())));
    answers.forgetAll();
    unread.addAll(Records.TABLES);
    read();
  }

  /** Flips a bit in one of the table's rows, if it has any. */
  public void damage(String table) {
    List<Object[]> rows;
    try (Statement query = keeper.createStatement();
        ResultSet result = query.executeQuery("SELECT org, module, sealed FROM " + table)) {
      rows = Answers.rowsOf(result);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    if (!rows.isEmpty()) {
      Object[] row = rig.dice.pick(rows);
      ModuleId module = new ModuleId((String) row[0], (String) row[1]);
      rig.trace.count("record damaged", table + " of " + module);
      answers.damage((byte[]) row[2]);
      rig.tell(witness -> witness.damaged(module));
    }
  }

  public CapturedModuleSource template(ModuleId module, int version) {
    return inspector.read(tx -> tx.versions().get(module, version)).template();
  }

  String mesh() {
    return inspector.mesh().id();
  }

  void enrol(Node node) {
    inspector.update(tx -> tx.nodes().save(node));
  }

  void heal() {
    trouble = Trouble.NONE;
    interruption = null;
    candidates.values().forEach(each -> each.life.heal());
    names.forEach(this::start);
  }

  private void start(String name) {
    Candidate last = candidates.get(name);
    if (last != null && last.life.isAlive()) {
      return;
    }
    if (last != null) {
      last.database.disconnect();
    }
    Candidate next =
        new Candidate(
            rig,
            site,
            this,
            folder,
            name,
            () -> rig.time.after(site.downtime(), () -> start(name)));
    candidates.put(name, next);
    next.start();
  }

  int takeTheLead(Candidate candidate) {
    if (leader != null && leader != candidate) {
      rig.trace.count(
          areSeveral() ? "leader changed" : "controller restarted", "term " + (terms + 1));
    }
    leader = candidate;
    return ++terms;
  }

  boolean leads(Candidate candidate) {
    return leader == candidate;
  }

  void receive(String node, Message message) {
    candidates.values().forEach(each -> each.receive(node, message));
  }

  void receiveAtOnce(String node, Message.Frame frame) {
    Optional.ofNullable(leader.controller())
        .ifPresent(controller -> controller.listener().receive(node, frame));
  }

  StreamEnd claim(String ticket) {
    return leader.controller().calls().tickets().claim(ticket);
  }

  long inPass(LongSupplier pass) {
    inPass = true;
    try {
      return pass.getAsLong();
    } finally {
      inPass = false;
      read();
    }
  }

  void failIf(Trouble kind) throws SQLException {
    if (trouble == kind) {
      rig.trace.count("database " + Words.of(kind));
      throw new SQLException(
          kind == Trouble.REFUSES ? "database or disk is full" : "connection reset");
    }
  }

  void committed(Incarnation by, Set<String> tables) {
    if (by != leader.life) {
      throw new Violation("one leader writes", "a controller that no longer leads has committed");
    }
    unread.addAll(tables);
    if (inPass) {
      read();
    }
  }

  void betweenTransactions() {
    Runnable command = interruption;
    if (inPass && command != null) {
      interruption = null;
      rig.trace.count("command within a pass");
      command.run();
    }
  }

  private void read() {
    if (!unread.isEmpty()) {
      Records before = records;
      records = inspector.read(tx -> before.reread(tx, unread));
      unread.clear();
      rig.tell(witness -> witness.stored(before, records));
    }
  }

  void close() {
    candidates.values().forEach(each -> each.database.disconnect());
    inspector.close();
    try {
      keeper.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
