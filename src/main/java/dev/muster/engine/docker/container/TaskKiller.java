package dev.muster.engine.docker.container;

import dev.muster.engine.host.TaskProcessKiller;
import dev.muster.engine.runtime.CapturedStdio;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.model.Bytes;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.support.Failures;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ends a task in a container. Docker has no call for that: an exec outlives its caller. */
public final class TaskKiller {
  /** BusyBox's {@code grep -F} would stop at the first NUL. The shell drops those. */
  private static final String SCRIPT =
      "for round in 1 2 3; do for process in /proc/[0-9]*; do"
          + " case $(cat \"$process/environ\") in *\"$1\"*) kill -\"$2\" \"${process#/proc/}\";; esac; done; done";

  private TaskKiller() {}

  /** Kills it from the host, which needs root, and from inside, which needs a shell. */
  public static void kill(ContainerExec execs, String container, String mark) {
    String entry = ReplicaRuntime.TASK_VARIABLE + "=" + mark;
    TaskProcessKiller.kill(entry);
    try {
      signalFromInside(execs, container, null, "KILL", entry);
    } catch (IOException e) {
      throw Failures.cannot("end a task", e);
    }
  }

  /** Signals the processes of {@code user} that have {@code entry} in their environment. */
  static void signalFromInside(
      ContainerExec execs, String container, @Nullable String user, String signal, String entry)
      throws IOException {
    execs.run(
        container,
        ExecOrRunCommand.of(List.of("sh", "-c", SCRIPT, "sh", entry, signal)).withUser(user),
        false,
        new CapturedStdio(Bytes.EMPTY, 1));
  }
}
