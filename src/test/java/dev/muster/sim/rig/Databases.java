package dev.muster.sim.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.Stdio;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ModuleCommandTask;
import dev.muster.model.plan.SecretValue;
import dev.muster.world.fake.FakeCommands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntSupplier;

/**
 * What one machine's stateful replicas keep in their volumes. A database takes its password from
 * its first start, and after that only from a hook that knows the one in force.
 */
public final class Databases {
  /** What goes wrong with the next command. */
  public enum Mishap {
    REFUSES,
    /** It does its work, and never ends. */
    HANGS,
    /** It never ends, and does its work a good while later unless it has been killed. */
    LINGERS
  }

  /** One volume. */
  public static final class Database {
    public String password;

    /** The password of each login that a grant has made. */
    public final Map<String, String> logins = new TreeMap<>();

    /** What grants have made. */
    final Set<String> names = new TreeSet<>();

    Database copy() {
      Database copy = new Database();
      copy.password = password;
      copy.logins.putAll(logins);
      copy.names.addAll(names);
      return copy;
    }
  }

  public final Deque<Mishap> mishaps = new ArrayDeque<>();

  private final Rig rig;
  private final Containers containers;
  private final Map<ResourceOwner, Database> volumes = new HashMap<>();
  private final Set<String> killed = new HashSet<>();

  Databases(Rig rig, Containers containers) {
    this.rig = rig;
    this.containers = containers;
  }

  public Optional<Database> of(ResourceOwner owner) {
    return Optional.ofNullable(volumes.get(owner));
  }

  void started(Run run) {
    SecretValue secret = run.launch.service().secrets().get(Records.SECRET.name());
    if (secret != null && run.launch.service().mountsData() && !volumes.containsKey(run.owner())) {
      Database made = new Database();
      made.password = secret.value().text();
      volumes.put(run.owner(), made);
      rig.trace.note(Captions.of(run.owner()) + " is set up with " + made.password);
    }
  }

  void put(ResourceOwner owner, Database database) {
    volumes.compute(owner, (_, _) -> database);
  }

  void purged(ResourceOwner owner) {
    volumes.remove(owner);
  }

  void kill(String mark) {
    killed.add(mark);
  }

  int exec(Run run, ExecOrRunCommand invocation, Stdio stdio) {
    IntSupplier work = workOf(run.owner(), invocation, stdio);
    Mishap mishap = mishaps.poll();
    if (mishap == null) {
      return work.getAsInt();
    }
    rig.trace.count("command " + Words.of(mishap), invocation.command().getFirst());
    if (mishap == Mishap.REFUSES) {
      return 3;
    }
    String mark = invocation.environment().get(ReplicaRuntime.TASK_VARIABLE);
    if (mishap == Mishap.HANGS) {
      work.getAsInt();
    } else {
      killed.remove(mark);
      rig.time.after(
          rig.dice.anyScale(500, 20_000),
          () -> {
            if (run.isRunning() && !killed.contains(mark)) {
              work.getAsInt();
            }
          });
    }
    throw new FakeCommands.Hang();
  }

  private IntSupplier workOf(ResourceOwner owner, ExecOrRunCommand invocation, Stdio stdio) {
    Database database = volumes.get(owner);
    Map<String, String> given = invocation.environment();
    String command = invocation.command().getFirst();
    if (!command.equals("alter")) {
      return () -> grant(owner, database, command, given);
    }
    String previous = containers.lent.get(given.get(ModuleCommandTask.PREVIOUS_FILE)).text();
    String next = readAll(stdio);
    return () -> {
      boolean knows = database.password.equals(previous) || database.password.equals(next);
      rig.trace.count(
          knows ? "password changed" : "password not known",
          Captions.of(owner) + " has " + database.password + ", told " + previous + ">" + next);
      database.password = knows ? next : database.password;
      return knows ? 0 : 3;
    };
  }

  private int grant(
      ResourceOwner owner, Database database, String command, Map<String, String> given) {
    String name = given.get("MUSTER_GRANT_NAME");
    String user = given.get("MUSTER_GRANT_USER");
    rig.trace.count("database " + command, Captions.of(owner) + " " + name + " " + user);
    switch (command) {
      case "grant" -> {
        database.names.add(name);
        database.logins.put(user, given.get("MUSTER_GRANT_PASSWORD"));
      }
      case "revoke" -> database.logins.remove(user);
      default -> {
        if (database.names.remove(name)) {
          rig.tell(witness -> witness.databaseDropped(owner, name));
        }
      }
    }
    return 0;
  }

  private static String readAll(Stdio stdio) {
    try {
      return new String(stdio.in().readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
