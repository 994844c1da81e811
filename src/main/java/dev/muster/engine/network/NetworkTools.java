package dev.muster.engine.network;

import static dev.muster.model.ProblemCode.CANNOT_JOIN_NETWORK;

import dev.muster.engine.host.CommandOutput;
import dev.muster.engine.host.ProgramFinder;
import dev.muster.model.Problem;
import dev.muster.support.ProcessUser;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The programs that the private network is made with. */
final class NetworkTools {
  private static final Pattern CAPABILITIES = Pattern.compile("CapEff:\\s*(\\p{XDigit}+)");
  private static final Pattern DNSMASQ_VERSION = Pattern.compile("version 2\\.(\\d+)");
  private static final int NET_ADMIN = 12;

  /** From 2.86, a name can be local without its subdomains, so a service may be called "dev". */
  private static final int LEAST_DNSMASQ = 86;

  private static final SortedMap<String, String> PACKAGES =
      new TreeMap<>(
          Map.of(
              "conntrack",
              "conntrack",
              "dnsmasq",
              "dnsmasq-base",
              "ip",
              "iproute2",
              "nft",
              "nftables",
              "wg",
              "wireguard-tools"));

  private final Map<String, String> environment;
  private boolean checked;

  NetworkTools(Map<String, String> environment) {
    this.environment = environment;
  }

  Optional<Path> find(String program) {
    return ProgramFinder.firstRunnable(ProgramFinder.places(environment, program));
  }

  String path(String program) throws IOException {
    return find(program)
        .orElseThrow(() -> new IOException(program + " is not installed"))
        .toString();
  }

  CommandOutput attempt(String input, String program, String... arguments) throws IOException {
    return CommandOutput.run(
        Stream.concat(Stream.of(path(program)), Stream.of(arguments)).toList(), input);
  }

  /** The output of a program that has to succeed. */
  String run(String program, String... arguments) throws IOException {
    return feed("", program, arguments);
  }

  String feed(String input, String program, String... arguments) throws IOException {
    return attempt(input, program, arguments).orFail(program);
  }

  /** Why this machine cannot join. It starts no program once that has been ruled out. */
  Optional<Problem> obstacle() throws IOException {
    Matcher capabilities = CAPABILITIES.matcher(Files.readString(Path.of("/proc/self/status")));
    if (!ProcessUser.isRoot()
        || !capabilities.find()
        || !new BigInteger(capabilities.group(1), 16).testBit(NET_ADMIN)) {
      return cannot(
          "its Muster does not run as root, or may not change the network", "Run it as root.");
    }
    List<String> missing = new ArrayList<>();
    PACKAGES.forEach((program, name) -> {
      if (find(program).isEmpty()) {
        missing.add(name);
      }
    });
    if (!checked && find("wireguard-go").isEmpty() && !hasKernelModule()) {
      missing.add("wireguard-go");
    }
    if (!missing.isEmpty()) {
      return cannot(
          "it lacks " + String.join(", ", missing),
          "On Debian or Ubuntu, run there: sudo apt install " + String.join(" ", missing) + ".");
    }
    if (!checked) {
      Matcher version = DNSMASQ_VERSION.matcher(run("dnsmasq", "--version"));
      if (version.find() && Integer.parseInt(version.group(1)) < LEAST_DNSMASQ) {
        return cannot("its dnsmasq is older than 2." + LEAST_DNSMASQ, "Upgrade it.");
      }
      CommandOutput guard =
          attempt("table inet muster_trial { flags owner; }\n", "nft", "--check", "-f", "-");
      if (guard.exit() != 0) {
        return cannot(
            "it cannot protect its rules from a flush, since nft says: "
                + guard.output().lines().findFirst().orElse(""),
            "That takes Linux 5.12 and nftables 1.0.");
      }
    }
    checked = true;
    return Optional.empty();
  }

  static Optional<Problem> cannot(String why, String hint) {
    return Optional.of(Problem.of(CANNOT_JOIN_NETWORK, why).withHint(hint));
  }

  private boolean hasKernelModule() throws IOException {
    return Files.exists(Path.of("/sys/module/wireguard"))
        || (find("modprobe").isPresent()
            && attempt("", "modprobe", "--dry-run", "wireguard").exit() == 0);
  }
}
