package dev.muster.engine.docker.container;

import dev.muster.engine.runtime.Stdio;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.support.Randoms;
import java.io.IOException;
import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a user's command, and hangs up its terminal if the user goes first. Docker would keep the
 * terminal open, and a shell with its locks and transactions, for as long as the container runs.
 */
public record TerminalExec(ContainerExec execs) {
  private static final Logger LOG = LoggerFactory.getLogger(TerminalExec.class);
  private static final String VARIABLE = "MUSTER_TERMINAL";

  public int run(String container, ExecOrRunCommand asked, Stdio stdio) throws IOException {
    if (asked.terminal() == null) {
      return execs.run(container, asked, false, stdio);
    }
    String mark = Randoms.id();
    SortedMap<String, String> environment = new TreeMap<>(asked.environment());
    environment.put(VARIABLE, mark);
    try {
      return execs.run(container, asked.withEnvironment(environment), false, stdio);
    } catch (IOException | RuntimeException e) {
      // This thread has been interrupted, or is about to be.
      Thread.startVirtualThread(() -> hangUp(container, asked, VARIABLE + "=" + mark));
      throw e;
    }
  }

  private void hangUp(String container, ExecOrRunCommand asked, String entry) {
    try {
      TaskKiller.signalFromInside(execs, container, asked.user(), "HUP", entry);
    } catch (IOException | RuntimeException e) {
      LOG.debug("cannot hang up a terminal, whose container may have ended", e);
    }
  }
}
