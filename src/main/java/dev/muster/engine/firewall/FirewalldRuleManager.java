package dev.muster.engine.firewall;

import dev.muster.engine.firewall.Ruleset.Access;
import dev.muster.engine.firewall.Ruleset.Allowance;
import dev.muster.engine.host.CommandOutput;
import dev.muster.model.Words;
import dev.muster.support.ProcessUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * firewalld, through {@code firewall-cmd}. Its rules take no comment, so this node's are rich rules
 * with a priority of their own. It is above zero, which puts them after the administrator's.
 */
final class FirewalldRuleManager implements HostFirewallBackend {
  private static final String PROGRAM = "/usr/bin/firewall-cmd";
  private static final int FIRST_PRIORITY = 20_000;
  private static final int PRIORITIES = 10_000;
  private static final int NOT_AUTHORIZED = 253;
  private static final List<Integer> NOT_RUNNING_OR_NO_BUS = List.of(252, 36);

  private final int priority;

  /** A saved copy of the listing, for a user whom polkit does not allow to list the rules. */
  private final Path savedListing;

  private final CachedCommandOutput<Ruleset> listing = new CachedCommandOutput<>();

  /** Its unit writes no pid file. */
  private final DaemonFinder finder = new DaemonFinder(Path.of("/proc"), "firewalld");

  FirewalldRuleManager(String mark, Path folder) {
    this.priority = FIRST_PRIORITY + Math.floorMod(mark.hashCode(), PRIORITIES);
    this.savedListing = folder.resolve("firewalld-zones.txt");
  }

  @Override
  public String name() {
    return "firewalld";
  }

  @Override
  public Ruleset read(Freshness freshness) throws IOException {
    if (!Files.isExecutable(Path.of(PROGRAM))) {
      return Ruleset.OFF;
    }
    List<Path> daemons = finder.find(freshness == Freshness.NOW);
    // With `hidepid`, a user sees no process of root's.
    if (daemons.isEmpty() && Files.exists(Path.of("/proc/1/comm"))) {
      return Ruleset.OFF;
    }
    List<Object> version =
        List.of(
            daemons,
            Path.of("/etc/firewalld/zones").toFile().lastModified(),
            Path.of("/etc/firewalld/firewalld.conf").toFile().lastModified(),
            savedListing.toFile().lastModified());
    try {
      Ruleset rules = listing.get(version, freshness, this::list);
      if (rules.zones().isEmpty() && !daemons.isEmpty()) {
        // It is still starting.
        listing.forget();
      }
      return rules;
    } catch (IOException e) {
      listing.forget();
      throw e;
    }
  }

  private Ruleset list() throws IOException {
    CommandOutput standard = CommandOutput.run(List.of(PROGRAM, "--get-default-zone"));
    if (NOT_RUNNING_OR_NO_BUS.contains(standard.exit())) {
      return Ruleset.OFF;
    }
    CommandOutput zones = CommandOutput.run(List.of(PROGRAM, "--list-all-zones"));
    if (zones.exit() == NOT_AUTHORIZED) {
      return savedListing.toFile().length() > 0
          ? FirewalldListing.parse(Files.readString(savedListing), priority, Access.READ)
          : Ruleset.HIDDEN;
    }
    if (standard.exit() != 0 || zones.exit() != 0) {
      throw new IOException((zones.exit() != 0 ? zones : standard).output());
    }
    return FirewalldListing.parse(
        standard.output().lines().toList().getLast() + "\n" + zones.output(),
        priority,
        ProcessUser.isRoot() ? Access.CHANGE : Access.READ);
  }

  /** The runtime rule is added first and removed last, so a crash leaves no unlisted rule. */
  @Override
  public void add(Allowance allowance) throws IOException {
    String option = "--add-rich-rule=" + richRule(priority, allowance.flow());
    change(PROGRAM, "--zone=" + allowance.zone(), option);
    change(PROGRAM, "--permanent", "--zone=" + allowance.zone(), option);
  }

  @Override
  public void remove(Allowance allowance) throws IOException {
    String option = "--remove-rich-rule=" + richRule(priority, allowance.flow());
    change(PROGRAM, "--permanent", "--zone=" + allowance.zone(), option);
    change(PROGRAM, "--zone=" + allowance.zone(), option);
  }

  @Override
  public List<String> commandsToOpen(Allowance allowance, boolean denied) {
    TcpFlow flow = allowance.flow();
    String options =
        (allowance.zone().isEmpty() ? "" : "--zone=" + Words.quoted(allowance.zone()) + " ")
            + (!denied && flow.from().isAll() && flow.to().isAll()
                ? "--add-port=" + flow.port() + "/tcp"
                : "--add-rich-rule=" + Words.quoted(richRule(denied ? Short.MIN_VALUE : 0, flow)));
    return List.of("firewall-cmd " + options, "firewall-cmd --permanent " + options);
  }

  @Override
  public List<String> commandsToReveal(Ruleset rules) {
    return rules.access() == Access.CHANGE
        ? List.of()
        : List.of(
            "sudo sh -c 'firewall-cmd --get-default-zone && firewall-cmd --list-all-zones' >"
                + Words.quoted(savedListing.toString()));
  }

  private void change(String... command) throws IOException {
    try {
      CommandOutput.output(List.of(command));
    } finally {
      listing.forget();
    }
  }

  private static String richRule(int priority, TcpFlow flow) {
    return "rule priority=%d family=%s%s%s port port=%d protocol=tcp accept"
        .formatted(
            priority,
            flow.isIpv6() ? "ipv6" : "ipv4",
            flow.from().isAll() ? "" : " source address=" + flow.from(),
            flow.to().isAll() ? "" : " destination address=" + flow.to(),
            flow.port());
  }
}
