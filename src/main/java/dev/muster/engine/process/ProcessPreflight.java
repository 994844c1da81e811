package dev.muster.engine.process;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.INVALID_VALUE;
import static dev.muster.model.ProblemCode.MISSING_COMMAND;
import static dev.muster.model.ProblemCode.MISSING_TOOLS;
import static dev.muster.model.ProblemCode.UNSUPPORTED;

import dev.muster.engine.process.folders.SecretFolders;
import dev.muster.engine.process.folders.SlotFolders;
import dev.muster.engine.process.os.InternalScriptRunner;
import dev.muster.engine.process.os.PreparedCommand;
import dev.muster.engine.process.os.ProcessTree;
import dev.muster.engine.process.os.Signals;
import dev.muster.model.Problem;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.model.spec.SecretOrConfigMount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Finds what would keep processes from running, and changes nothing. */
final class ProcessPreflight {
  private final SlotFolders slots;
  private final ProcessPortAllocator ports;
  private volatile boolean toolsSeen;

  ProcessPreflight(SlotFolders slots, ProcessPortAllocator ports) {
    this.slots = slots;
    this.ports = ports;
  }

  static List<ServicePlan> processes(ModuleWorkload workload) {
    return workload.services().values().stream()
        .filter(service -> service.shape().runtime() == RuntimeKind.PROCESS)
        .toList();
  }

  List<Problem> check(ModuleWorkload workload) throws IOException, InterruptedException {
    List<Problem> problems = new ArrayList<>();
    if (!processes(workload).isEmpty()) {
      checkTools().ifPresent(problems::add);
    }
    for (ServicePlan service : processes(workload)) {
      checkShape(service.name(), service.shape(), problems);
      for (SlotDnsAndVolumeNames slot : service.slots()) {
        slots.check(workload.owner(), service.name(), slot).ifPresent(problems::add);
      }
      if (service.isActive()) {
        for (Port port : service.shape().ports()) {
          ports.check(workload.owner(), service.name(), port).ifPresent(problems::add);
        }
      }
    }
    return problems;
  }

  /** Starts a program the way that a replica is started. */
  Optional<Problem> checkTools() throws IOException, InterruptedException {
    if (!toolsSeen) {
      PreparedCommand nothing =
          new PreparedCommand(List.of("/bin/sh", "-c", ":"), new TreeMap<>(), Path.of("/"));
      String launch = "exec " + ProcessTree.create().prefix() + " " + PreparedCommand.LAUNCHER;
      toolsSeen =
          InternalScriptRunner.succeeds(nothing.passTo(InternalScriptRunner.script(launch)));
    }
    return toolsSeen
        ? Optional.empty()
        : Optional.of(
            Problem.of(MISSING_TOOLS, "this node cannot start host processes")
                .withHint(
                    "Install util-linux and GNU coreutils 8.31 or later, and leave the hard limit"
                        + " on file locks (ulimit -Hx) unlimited."));
  }

  private static void checkShape(String service, ReplicaSpec shape, List<Problem> problems) {
    String key = "services." + service;
    if (ProcessCommandBuilder.words(shape.entrypoint(), shape.command()).isEmpty()) {
      problems.add(
          Problem.of(MISSING_COMMAND, "service " + service + " is a process with no command")
              .withHint("Give it a command.")
              .withKey(key));
    }
    if (shape.stopSignal() != null && Signals.number(shape.stopSignal()).isEmpty()) {
      problems.add(
          Problem.of(INVALID_VALUE, shape.stopSignal() + " is not a signal")
              .withHint("Use a name such as SIGINT, or a number.")
              .withKey(key + ".stop_signal"));
    }
    Map<Integer, Port> byTarget = new HashMap<>();
    for (Port port : shape.ports()) {
      Port other = byTarget.putIfAbsent(port.target(), port);
      if (other != null && !other.fixed().equals(port.fixed())) {
        problems.add(
            Problem.of(
                    UNSUPPORTED,
                    "service " + service + " publishes port " + port.target() + " on two ports")
                .withHint("A process listens on the published port itself. Give each its target.")
                .withKey(key + ".ports"));
      }
    }
    checkTargets(key + ".secrets", shape.secrets(), problems);
    checkTargets(key + ".configs", shape.configs(), problems);
  }

  private static void checkTargets(
      String key, List<SecretOrConfigMount> files, List<Problem> problems) {
    for (SecretOrConfigMount file : files) {
      if (!SecretFolders.staysInside(file)) {
        problems.add(
            Problem.of(UNSUPPORTED, "a process cannot be given a file at " + file.target())
                .withHint("Make the target a name. The file appears in $MUSTER_SECRETS_DIR.")
                .withKey(key));
      }
    }
  }
}
