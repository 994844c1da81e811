package dev.muster.cli.fleet;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.AllowRefusalOption;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.NameValidator;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.Org;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on orgs. */
final class OrgCommands {
  private OrgCommands() {}

  static Object group(Session session) {
    return ParentCommandFactory.of("Add, limit, list and remove tenants.")
        .addSubcommand("add", new Add(session))
        .addSubcommand("ls", new Ls(session))
        .addSubcommand("rm", new Rm(session))
        .addSubcommand("set", new Limit(session));
  }

  private static String path(String org) {
    return ApiPaths.org(NameValidator.check("org", org));
  }

  @Command(
      description =
          "Add an org. It may use every node, and may not reach their hosts, unless told"
              + " otherwise.")
  static final class Add extends MembershipChangeCommand {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--allow-host",
        description = "Let its modules run processes, mount host paths and gain privileges.")
    boolean allowHost;

    @Option(
        names = "--on",
        paramLabel = "NODE|LABEL=VALUE",
        description = "The nodes that it may use.")
    List<String> on = new ArrayList<>();

    @Option(
        names = "--allow-network",
        paramLabel = "CIDR",
        description = "A private range that its containers may reach.")
    List<String> networks = new ArrayList<>();

    Add(Session session) {
      super(session);
    }

    @Override
    AccessChangeResult request() {
      return post(
          path(name) + "/add",
          new MeshAdminRequest.LimitOrg(
              allowHost, on, networks.isEmpty() ? null : networks, dryRun));
    }

    @Override
    String done() {
      return "The org " + name + " is added. Work in it with --org " + name + ".";
    }
  }

  @Command(description = "Change an org's limits. What is not named stays as it is.")
  static final class Limit extends MembershipChangeCommand {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--allow-host",
        negatable = true,
        description = "Whether its modules may reach the host.")
    @Nullable Boolean allowHost;

    @Option(
        names = "--on",
        paramLabel = "NODE|LABEL=VALUE",
        description = "The nodes that it may use, in place of those before.")
    List<String> on = new ArrayList<>();

    @Option(names = "--anywhere", description = "Let it use every node.")
    boolean anywhere;

    @Option(
        names = "--allow-network",
        paramLabel = "CIDR",
        description = "The private ranges that it may reach, in place of those before.")
    List<String> networks = new ArrayList<>();

    @Option(names = "--no-networks", description = "Let it reach no private range.")
    boolean noNetworks;

    Limit(Session session) {
      super(session);
    }

    @Override
    AccessChangeResult request() {
      if (anywhere && !on.isEmpty()) {
        throw UsageErrors.error("give either --on or --anywhere");
      }
      if (noNetworks && !networks.isEmpty()) {
        throw UsageErrors.error("give either --allow-network or --no-networks");
      }
      if (allowHost == null && on.isEmpty() && !anywhere && networks.isEmpty() && !noNetworks) {
        throw UsageErrors.error(
            "say what to change: --allow-host, --no-allow-host, --on, --anywhere, --allow-network or --no-networks");
      }
      return post(
          path(name) + "/set",
          new MeshAdminRequest.LimitOrg(
              allowHost,
              on.isEmpty() && !anywhere ? null : on,
              networks.isEmpty() && !noNetworks ? null : networks,
              dryRun));
    }

    @Override
    String done() {
      return "The org " + name + " has its new limits.";
    }
  }

  @Command(
      description = "Remove an org that has no module, with its tokens, pins, seats and grants.")
  static final class Rm extends MembershipChangeCommand {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--force",
        description = "Delete its secrets too, and leave what providers have not dropped yet.")
    boolean force;

    @Mixin AllowRefusalOption allow = new AllowRefusalOption();

    Rm(Session session) {
      super(session);
    }

    @Override
    AccessChangeResult request() {
      return post(
          path(name) + "/remove", new MeshAdminRequest.RemoveOrg(force, allow.codes(), dryRun));
    }

    @Override
    String done() {
      return "The org " + name + " is removed.";
    }
  }

  @Command(description = "List the orgs, with their limits.")
  static final class Ls extends FetchAndPrintCommand<Org.Listing> {
    Ls(Session session) {
      super(session, Org.Listing.class);
    }

    @Override
    protected String path() {
      return ApiPaths.scope(session.namedOrg()) + "/orgs";
    }

    @Override
    protected void print(TextPrinter screen, Org.Listing listed) {
      Table table = new Table("ORG", "MODULES", "HOST", "ON", "NODES");
      for (Org.Row org : listed.orgs()) {
        table.add(
            org.name(),
            org.modules(),
            org.allowHost()
                ? "allowed"
                : org.networks().isEmpty() ? "no" : "no, but " + String.join(" ", org.networks()),
            org.on().isEmpty() ? "anywhere" : String.join(" ", org.on()),
            org.nodes().isEmpty() ? "-" : Words.some(org.nodes()));
      }
      table.print(screen);
    }
  }
}
