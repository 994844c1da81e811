package dev.muster.manual;

import static dev.muster.manual.Page.groups;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.cli.AllCommands;
import dev.muster.model.ProblemCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** The reference pages say what the code has: no more, and no less. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReferenceTest {
  /** How each row of limits.md begins, and its constant, or a pattern for it in its class. */
  private static final String LIMITS =
      """
      One Compose file      | ReadLimits            | FILE_BYTES
      Images of a service   | ImagePruner           | KEPT
      Those on a nearly     | ImagePruner           | KEPT_WHEN_SHORT
      Images that a service | KeptImages            | UNDONE
      Services that have    | ImagePruner           | KEPT
      Lines of a replica    | LogArchive            | MOST_LINES
      Compressed logs       | LogArchive            | MOST_BYTES
      A module's Compose    | ReadLimits            | MODULE_BYTES
      Levels of nesting     | ReadLimits            | NESTING
      Values                | ReadLimits            | VALUES
      What all variables    | ReadLimits            | EXPANDED_CHARACTERS
      Includes              | ReadLimits            | INCLUDES
      `include` within      | ReadLimits            | CHAIN
      Errors                | ReadLimits            | PROBLEMS
      Replicas              | ReadLimits            | REPLICAS
      A read-only relative  | ConfigBindPacker      | MOST_BYTES
      Files and folders in  | ConfigBindPacker      | MOST_FILES
      A setting's           | SettingOperationPlanner | MOST_CHARACTERS
      A secret's            | SecretId              | MAX_BYTES
      A secret that         | RotationPlanner       | MOST_VARIABLE_BYTES
      Characters of a text  | ValidatedConsumerValues | LONGEST_TEXT
      Ports                 | PortAllocator         | COUNT
      Streams               | StreamTickets         | MAX_PER_NODE
      Notification channels | ChannelAdmin          | MOST_CHANNELS
      A channel's URL       | ChannelAdmin          | MOST_BYTES
      Recipients of an e-   | ChannelTarget         | to.size\\(\\) > (\\d+)
      Recipients of a back  | BackupService         | MOST_RECIPIENTS
      Console sessions      | ConsoleSessions       | MOST_PER_TOKEN
      Event streams         | EventStream           | MAX_STREAMS_PER_TOKEN
      Entries on a page     | PageRequest           | LARGEST
      Characters of an idem | GuardedRoutes         | LONGEST_KEY
      A request's body      | RouteBuilder          | mostBytes = .* : (.*);
      The body of `up`      | ModuleRoutes          | upTo\\((\\d+ . BodyLimit.MIB)\\)
      The body of a bundle  | BundleRoutes          | upTo\\((\\d+ . 1024 . BodyLimit.MIB)\\)
      A body where          | RouteBuilder          | mostBytes = .* \\? (.*) :
      Runs of a scheduled   | JobRun                | KEPT
      Deployments           | ModuleWriter          | DEPLOYMENTS_KEPT
      Versions of a module  | BundleRetention       | ALWAYS_KEPT
      Files of its older    | BundleRetention       | OLDER_BYTES
      Events                | CleanupLoop           | EVENTS_KEPT
      Queued notifications  | ChannelEventSelector  | MOST_QUEUED
      Audit entries         | AuditLog              | KEPT
      Built images          | BuiltImages           | KEPT
      Backups from          | StoreBackups          | UPGRADES_KEPT
      To turn healthy       | ReplicaHealthThresholds | PATIENCE_MILLIS
      For a job to complete | ReplicaHealthThresholds | LONG_PATIENCE_MILLIS
      A pull                | ImagePulls            | LIMIT
      A build               | ImageBuildInputs      | LIMIT
      A `post_start`        | Hooks                 | TIMEOUT
      A `rotate`            | RotationStateMachine  | HOOK_TIMEOUT
      A `grant`             | GrantSteps            | TIMEOUT
      An `apply`            | ProviderApplyAndQueryRunner | TIMEOUT
      A freeze              | Freezer               | LIMIT
      A scheduled backup    | DataJobRunner         | LONGEST_SCHEDULED_MILLIS
      A secret driver's     | SecretDriverCache     | TIME_LIMIT
      A Docker credential   | CredentialHelper      | TIME_LIMIT
      A webhook's           | NotificationSender    | PATIENCE
      A node's join token   | NodeEnrolment         | LONGEST_TOKEN
      A controller's join   | ControllerMembership  | LONGEST_TOKEN
      A token from          | ApiTokens             | LONGEST
      The grace period      | GracePeriod           | LONGEST
      """;

  private final Sources sources = new Sources();
  private final List<Page> pages = Page.all();
  private final CommandLine root = AllCommands.root();

  ReferenceTest() throws IOException {}

  @Test
  void everyProblemCodeHasARow() {
    assertThat(explainedIn("docs/reference/problems.md"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ProblemCode.values()).map(ProblemCode::toString).toList());
  }

  @Test
  void everyProblemCodeIsUsed() {
    Set<String> named = sources.find("*", "(?<!\\n  )\\b([A-Z_]{4,})\\b").collect(toSet());
    // These are put together from the name of a section, a stage or a grant's action.
    String composed =
        "UNKNOWN_(NETWORK|VOLUME|SECRET|CONFIG)|DEPLOYMENT_(PAUSED|FAILED)|(GRANT|REVOKE|PURGE)_FAILED";
    assertThat(Stream.of(ProblemCode.values()).map(ProblemCode::name))
        .filteredOn(code -> !named.contains(code) && !code.matches(composed))
        .isEmpty();
  }

  @Test
  void everyConditionHasARow() {
    List<String> ids = sources.conditionIds();
    // One copies another condition, and the next lines cover the other seven.
    assertThat(ids.stream().filter(id -> !id.matches(".*[a-z]"))).hasSize(8);
    Stream<String> indirect =
        Stream.of(
                sources
                    .find("BackupConditions", "condition\\(\\s*schedule,\\s*\"(.*?)\"")
                    .map("module."::concat),
                sources
                    .find("ConditionRules", "about\\(\\s*[\\w.()]+,\\s*\"(.*?)\"")
                    .map("module."::concat),
                sources
                    .find("StandbyMonitor", "condition\\(\\s*name,\\s*\"(.*?)\"")
                    .map("controller."::concat),
                sources.find("Channel", "\"notify.\" . name . \"(.*)\"").map("notify"::concat),
                sources
                    .find("NetworkConditions", "condition\\(\\s*(?:\\w+ . )?\"\\.?(.*?)\"")
                    .map("network."::concat),
                sources.find("JobHealth", "condition\\(\\s*job,\\s*\"(.*?)\"").map("job."::concat),
                Stream.of("module.paused", "module.failed"))
            .flatMap(each -> each);
    Stream<String> direct =
        ids.stream()
            .filter(id -> id.matches(".*[a-z]"))
            .flatMap(id -> groups("\\.([a-z-]+)", id).map(kind -> id.split("\\.")[0] + "." + kind));

    assertThat(
            explainedIn("docs/reference/conditions.md").map(id -> id.replaceAll("\\.[A-Z]+", "")))
        .containsExactlyInAnyOrderElementsOf(Stream.concat(direct, indirect).collect(toSet()));
  }

  @Test
  void everyLimitHasTheNumberOfTheCode() throws ReflectiveOperationException {
    Map<String, Long> stated =
        Page.of("docs/reference/limits.md").rows().stream()
            .collect(toMap(List::getFirst, row -> product(row.getLast())));
    Map<String, Long> unchecked = new TreeMap<>(stated);
    for (String line : LIMITS.lines().toList()) {
      String[] cells = line.split(" +\\| ");
      List<String> rows = stated.keySet().stream().filter(row -> row.startsWith(cells[0])).toList();
      assertThat(rows).as(line).hasSize(1);
      assertThat(stated.get(rows.getFirst())).as(line).isEqualTo(limit(cells[1], cells[2]));
      unchecked.remove(rows.getFirst());
    }
    assertThat(unchecked).isEmpty();
  }

  @Test
  void everyCommandAndFlagIsInTheManual() {
    List<String> listed =
        Page.of("docs/reference/commands.md").spans().map(span -> span + " ").toList();
    String commandsPage = Page.of("docs/reference/commands.md").text();
    Set<String> flags =
        groups("(--[a-z-]+)", pages.stream().map(Page::text).collect(joining())).collect(toSet());
    List<String> missing = new ArrayList<>();
    for (CommandLine command : leaves(root).toList()) {
      String name = command.getCommandSpec().qualifiedName().substring("muster ".length());
      if (listed.stream().noneMatch(span -> span.startsWith(name + " "))
          && !commandsPage.contains("muster " + name)) {
        missing.add(name);
      }
      command.getCommandSpec().options().stream()
          .filter(option -> !option.hidden())
          .map(OptionSpec::names)
          .filter(names ->
              Stream.of(names)
                  .noneMatch(each -> flags.contains(each) || listed.contains(each + " ")))
          .forEach(names -> missing.add(name + " " + String.join(",", names)));
    }
    assertThat(missing).isEmpty();
  }

  @Test
  void everyCommandInTheManualExistsWithItsFlags() {
    List<String> commands =
        pages.stream()
            .flatMap(page ->
                Stream.concat(page.spans(), page.shellLines().stream().map(Page.Line::command)))
            .flatMap(text -> groups("(?:^|[(]|\\./|sudo )muster ((?!COMMAND)[^|<>()]+)", text))
            .toList();

    assertThat(commands).isNotEmpty().filteredOn(command -> !exists(command)).isEmpty();
  }

  @Test
  void everyLinkLeadsSomewhere() {
    List<String> broken = new ArrayList<>();
    for (Page page : pages) {
      page.localLinks()
          .filter(link -> !leadsSomewhere(page, link))
          .forEach(link -> broken.add(page.path() + ": " + link));
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeListsEveryPage() {
    assertThat(Page.of("README.md").localLinks())
        .containsAll(pages.stream().skip(1).map(page -> page.path().toString()).toList());
  }

  /** The names in the first column of a page whose rows each give a cause and a way on. */
  private static Stream<String> explainedIn(String path) {
    List<List<String>> rows = Page.of(path).rows();
    assertThat(rows).allSatisfy(row -> assertThat(row).hasSize(3).doesNotContain(""));
    return rows.stream().flatMap(row -> Page.spansIn(row.getFirst()));
  }

  private long limit(String type, String where) throws ReflectiveOperationException {
    if (!where.matches("[A-Z_]+")) {
      return product(sources.find(type, where).findFirst().orElseThrow());
    }
    Object value = sources.constant(type, where);
    return value instanceof Duration time ? time.toMillis() : ((Number) value).longValue();
  }

  /** Of numbers and units, in bytes or milliseconds. */
  private static long product(String text) {
    return groups("([\\w.,]+)", text)
        .mapToLong(factor ->
            switch (factor) {
              case "KiB", "BodyLimit.KIB" -> 1L << 10;
              case "MiB", "BodyLimit.MIB" -> 1L << 20;
              case "GiB" -> 1L << 30;
              case "seconds" -> Duration.ofSeconds(1).toMillis();
              case "minutes" -> Duration.ofMinutes(1).toMillis();
              case "hours" -> Duration.ofHours(1).toMillis();
              case "day", "days" -> Duration.ofDays(1).toMillis();
              default -> Long.parseLong(factor.replace(",", ""));
            })
        .reduce(1, Math::multiplyExact);
  }

  private static Stream<CommandLine> leaves(CommandLine command) {
    return command.getSubcommands().isEmpty()
        ? Stream.of(command).filter(leaf -> !leaf.getCommandSpec().usageMessage().hidden())
        : command.getSubcommands().values().stream().flatMap(ReferenceTest::leaves);
  }

  private boolean exists(String text) {
    CommandLine command = root;
    int operands = 0;
    for (String word : text.strip().split(" +")) {
      if (word.matches("--?[a-zA-Z].*")) {
        if (command.getCommandSpec().findOption(word) == null) {
          return false;
        }
      } else if (!command.getSubcommands().isEmpty()) {
        command = command.getSubcommands().get(word);
        if (command == null) {
          return false;
        }
      } else if (command.getCommandName().matches("exec|run") && ++operands > 2) {
        // The rest is the replica's command.
        break;
      }
    }
    return true;
  }

  private static boolean leadsSomewhere(Page page, String link) {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? page.path() : page.path().resolveSibling(parts[0]);
    return Files.exists(target)
        && (parts.length == 1 || Page.of(target.toString()).anchors().anyMatch(parts[1]::equals));
  }
}
