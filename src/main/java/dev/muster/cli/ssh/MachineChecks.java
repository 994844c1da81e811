package dev.muster.cli.ssh;

import static dev.muster.model.ProblemCode.HOME_IN_USE;
import static dev.muster.model.ProblemCode.NODE_EXISTS;
import static dev.muster.model.ProblemCode.OTHER_MESH;

import dev.muster.home.NodeMembershipFile;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.access.NodeJoinTarget;
import dev.muster.model.report.DoctorFinding;
import dev.muster.support.ThisBuild;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges whether a machine can become a node, before anything on it changes. */
final class MachineChecks {
  /** Muster and the packages take under half of this, and images need the rest. */
  private static final long LEAST_FREE_BYTES = 2L << 30;

  private static final Duration CLOCK_WARNING = Duration.ofMinutes(1);

  /** Beyond this, apt takes its lists for outdated or not yet valid. */
  private static final Duration CLOCK_LIMIT = Duration.ofDays(1);

  private static final Pattern DOCKER_VERSION = Pattern.compile("(\\d+)\\.(\\d+)[\\w.+-]*");
  private static final int OLDEST_DOCKER = 20_10;

  private final MachineFacts facts;
  private final List<DoctorFinding> findings = new ArrayList<>();

  private MachineChecks(MachineFacts facts) {
    this.facts = facts;
  }

  /** {@code now} is this machine's time at the survey's end. */
  static List<DoctorFinding> of(MachineFacts facts, NodeJoinTarget target, Instant now) {
    MachineChecks checks = new MachineChecks(facts);
    checks.system();
    checks.disk();
    checks.clock(now);
    checks.docker();
    checks.controller(target);
    return checks.findings;
  }

  /** Refuses a machine that is something else already. {@code nodes} are the mesh's. */
  static void requireFree(
      MachineFacts facts, String name, NodeJoinTarget target, List<String> nodes) {
    NodeMembershipFile member = facts.membership().orElse(null);
    if (facts.has("controller") || (member == null && facts.has("modules"))) {
      throw Problem.of(HOME_IN_USE, "the machine runs a mesh of its own, in " + facts.text("home"))
          .withHint("Take its modules down there, and delete that folder.")
          .exception();
    }
    if (member != null && !member.fingerprint().equals(target.fingerprint())) {
      throw Problem.of(
              OTHER_MESH,
              "the machine is the node %s of another mesh, at %s"
                  .formatted(member.node(), member.controller()))
          .withHint(
              "Remove it from that mesh. Then run `muster shutdown` on it, and delete %s."
                  .formatted(facts.text("home")))
          .exception();
    }
    if (member != null && !member.node().equals(name) && nodes.contains(member.node())) {
      throw Problem.of(NODE_EXISTS, "the machine is this mesh's node " + member.node() + " already")
          .withHint("Use that name, or remove that node first:")
          .withFixes("muster node rm " + member.node())
          .exception();
    }
  }

  private void system() {
    check(
        "system",
        facts.has("apt"),
        facts.text("system") + (facts.has("apt") ? "" : ", which has no apt"),
        "Only Debian and Ubuntu can be set up this way. Install Muster there by hand.");
    String processor = facts.text("processor");
    String own = ThisBuild.processor();
    check(
        "processor",
        processor.equals(own),
        processor + (processor.equals(own) ? "" : ", and this Muster is for " + own),
        "Run this command with a Muster for that processor, or install one there by hand.");
    check(
        "systemd",
        facts.has("systemd"),
        facts.has("systemd") ? "it runs" : "it does not run",
        "Install Muster there by hand, and have your own init system start it.");
  }

  private void disk() {
    long free = facts.number("free") << 10;
    check(
        "disk",
        free >= LEAST_FREE_BYTES,
        Words.size(free) + " free",
        "It needs "
            + Words.size(LEAST_FREE_BYTES)
            + " in /usr/local, in /var/lib and in root's home.");
  }

  private void clock(Instant now) {
    Duration off = Duration.ofSeconds(facts.number("time") - now.getEpochSecond()).abs();
    if (off.compareTo(CLOCK_WARNING) < 0) {
      check("clock", true, "it agrees with this machine's", "");
    } else {
      findings.add(
          new DoctorFinding(
              "clock",
              off.compareTo(CLOCK_LIMIT) < 0
                  ? DoctorFinding.Level.WARNING
                  : DoctorFinding.Level.ERROR,
              "it differs from this machine's by " + Words.duration(off),
              "Scheduled jobs and certificates depend on it. Run `timedatectl set-ntp true` there."));
    }
  }

  private void docker() {
    Matcher version = DOCKER_VERSION.matcher(facts.text("docker"));
    if (!facts.has("docker")) {
      check("docker", true, "it will be installed", "");
    } else if (!version.find() || !facts.has("socket")) {
      check(
          "docker",
          false,
          "it is installed, and does not run",
          "Run `systemctl enable --now docker` there.");
    } else {
      int release = Integer.parseInt(version.group(1)) * 100 + Integer.parseInt(version.group(2));
      check("docker", release >= OLDEST_DOCKER, version.group(), "Upgrade it to 20.10 or later.");
    }
  }

  private void controller(NodeJoinTarget target) {
    List<String> blocked = facts.all("blocked");
    check(
        "controller",
        blocked.isEmpty(),
        blocked.isEmpty()
            ? "it reaches " + target.controller() + " and the bus"
            : "it cannot reach " + String.join(" or ", blocked),
        "Open the way in any firewall between them. `serve --address` sets the address that nodes use.");
    if (!target.version().equals(ThisBuild.version())) {
      findings.add(
          new DoctorFinding(
              "version",
              DoctorFinding.Level.WARNING,
              "this Muster is "
                  + ThisBuild.version()
                  + ", and the controller's is "
                  + target.version(),
              "`muster node upgrade` then brings the node to the controller's."));
    }
  }

  private void check(String subject, boolean passed, String message, String hint) {
    findings.add(
        new DoctorFinding(
            subject,
            passed ? DoctorFinding.Level.OK : DoctorFinding.Level.ERROR,
            message,
            passed ? null : hint));
  }
}
