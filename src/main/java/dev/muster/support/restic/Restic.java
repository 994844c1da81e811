package dev.muster.support.restic;

import static dev.muster.model.ProblemCode.INTERRUPTED;
import static dev.muster.model.ProblemCode.REPOSITORY_FAILED;
import static dev.muster.model.ProblemCode.TOOL_MISSING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.Polling;
import dev.muster.support.Subprocess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One restic repository. Every method blocks, and fails with a problem that holds no secret. */
public final class Restic {
  /** Before it, exit codes did not tell a missing repository from one that does not answer. */
  private static final int OLDEST_MINOR = 17;

  /** restic itself goes on trying an address for a quarter of an hour. */
  private static final Duration TO_ANSWER = Duration.ofSeconds(20);

  private static final Duration TO_LIST = Duration.ofMinutes(2);
  private static final Duration QUICK_LIST = Duration.ofSeconds(3);
  private static final String NO_BUCKET = "bucket does not exist";

  /** Errors that restic would retry, and that waiting does not mend. */
  private static final Pattern LASTING =
      Pattern.compile(
          "retrying.*("
              + NO_BUCKET
              + "|signature|Access Key Id|Access Denied|[Qq]uota|no space left|minimum free|Insufficient Storage)");

  private static final int INCOMPLETE = 3;
  private static final int NO_REPOSITORY = 10;
  private static final Pattern INHERITED =
      Pattern.compile("(?i)PATH|HOME|TMPDIR|SSH_AUTH_SOCK|SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY");

  /** A snapshot as restic lists it. */
  public record Listed(
      String id,
      OffsetDateTime time,
      String hostname,
      List<String> tags,
      @Nullable Summary summary) {}

  /** What restic says of a backup. Only a new one has its id here. */
  public record Summary(
      @JsonProperty("snapshot_id") @Nullable String id,
      @JsonProperty("total_bytes_processed") long bytes) {}

  private record Ended(Subprocess.Result result, String output) {
    boolean foundNoRepository() {
      return result.exit() == NO_REPOSITORY
          || result.errors().stream().anyMatch(line -> line.contains(NO_BUCKET));
    }
  }

  private final RepositoryAccess repository;
  private final Map<String, String> environment = new HashMap<>(System.getenv());
  private final @Nullable Path cache;

  /**
   * {@code variables} are added to restic's. With no {@code cache}, all is read from the
   * repository.
   */
  public Restic(RepositoryAccess repository, Map<String, String> variables, @Nullable Path cache) {
    version();
    this.repository = repository;

    this.cache = cache;
    environment.keySet().removeIf(name -> !INHERITED.matcher(name).matches());
    environment.putAll(variables);
    environment.putAll(repository.variables());
  }

  public Restic(RepositoryAccess repository) {
    this(repository, Map.of(), null);
  }

  /** The installed version. Fails if it is too old, or there is none. */
  public static String version() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      Subprocess.run(new ProcessBuilder("restic", "version"), TO_ANSWER, out);
    } catch (IOException absent) {
      throw missing("restic is not installed").exception(absent);
    }
    Matcher version = Pattern.compile("restic ((\\d+)\\.(\\d+)\\S*)").matcher(out.toString(UTF_8));
    if (!version.find()) {
      throw missing("restic does not say its version").exception();
    }
    if (version.group(2).equals("0") && Integer.parseInt(version.group(3)) < OLDEST_MINOR) {
      throw missing("restic " + version.group(1) + " is too old").exception();
    }
    return version.group(1);
  }

  /** Whether it exists. It also removes the locks of runs that were killed. */
  public boolean open() {
    Ended ended = attempt(null, TO_ANSWER, List.of("unlock"));
    if (ended.foundNoRepository()) {
      return false;
    }
    succeeded(ended);
    return true;
  }

  /**
   * Does work that needs the repository. If that is still under way after {@code headStart}, this
   * calls {@link #open} beside it, and ends the work if that fails. Opening first would double the
   * time of short work, since each run of restic spends half a second on the key.
   */
  public <T> T watched(Duration headStart, Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread worker = Thread.ofPlatform().daemon().start(task);
    try {
      if (!worker.join(headStart)) {
        // If there is no repository, the work finds that out for itself.
        boolean _ = open();
      }
      return task.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException known
          ? known
          : new UncheckedIOException(
              e.getCause() instanceof IOException failed ? failed : new IOException(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Problem.of(INTERRUPTED, "it was interrupted").exception(e);
    } finally {
      worker.interrupt();
      Polling.uninterruptibly(TO_LIST, () -> !worker.isAlive());
    }
  }

  /** Only one process may do this at a time. */
  public void create() {
    Ended ended = attempt(null, TO_LIST, List.of("init"));
    if (ended.result().exit() != 0) {
      throw failure(ended.result());
    }
  }

  /**
   * Stores a folder's content at the top of a new snapshot. {@code create} makes the repository, if
   * that may be missing.
   */
  public Summary backUp(Path folder, String host, List<String> tags, @Nullable Runnable create) {
    Ended ended = attempt(folder, null, backup(host, tags, List.of(".")));
    if (create != null && ended.foundNoRepository()) {
      create.run();
      return backUp(folder, host, tags, null);
    }
    if (ended.result().exit() == INCOMPLETE) {
      // restic has saved a snapshot without the files that it could not read.
      forget(List.of(requireNonNull(summary(ended.output()).id())));
    }
    return summary(succeeded(ended));
  }

  /** Stores a snapshot that has only its tags to say. */
  public void note(String host, List<String> tags) {
    succeeded(
        attempt(
            null,
            null,
            backup(
                host,
                tags,
                List.of("--stdin-filename=note", "--stdin-from-command", "--", "echo"))));
  }

  /** Newest first. Empty if there is no such repository. */
  public Optional<List<Listed>> list() {
    Ended ended =
        watched(
            QUICK_LIST, () -> attempt(null, TO_LIST, List.of("snapshots", "--json", "--no-lock")));
    if (ended.foundNoRepository()) {
      return Optional.empty();
    }
    String listed = succeeded(ended);

    return Optional.of(
        Stream.of(Json.read(listed, Listed[].class))
            .sorted(Comparator.comparing((Listed each) -> each.time().toInstant()).reversed())
            .toList());
  }

  /**
   * Restores these paths of a snapshot, or with none all, to the same paths below {@code target}.
   */
  public void restore(String snapshot, Path target, String... paths) {
    List<String> words =
        new ArrayList<>(List.of("restore", "--quiet", "--sparse", "--target", target.toString()));
    for (String path : paths) {
      words.addAll(List.of("--include", path));
    }
    words.addAll(List.of("--", snapshot));
    succeeded(attempt(null, null, words));
  }

  /** Removes snapshots, and the data that only they have. */
  public void forget(List<String> snapshots) {
    if (!snapshots.isEmpty()) {
      succeeded(
          attempt(
              null,
              null,
              Stream.concat(Stream.of("forget", "--quiet", "--prune", "--"), snapshots.stream())
                  .toList()));
    }
  }

  public ProblemException gone() {
    return Problem.of(
            REPOSITORY_FAILED,
            "the repository " + repository.name() + " no longer has the backups that were there")
        .withHint(
            "Bring its disk or bucket back. To start anew in an empty one, run `muster repo add` again.")
        .exception();
  }

  private static List<String> backup(String host, List<String> tags, List<String> source) {
    return Stream.of(
            List.of(
                "backup",
                "--json",
                "--quiet",
                "--no-scan",
                "--host=" + host,
                "--tag=" + String.join(",", tags)),
            source)
        .flatMap(List::stream)
        .toList();
  }

  private static Summary summary(String output) {
    return Json.read(output.lines().toList().getLast(), Summary.class);
  }

  private Ended attempt(@Nullable Path folder, @Nullable Duration limit, List<String> arguments) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "restic",
                "--retry-lock=30m",
                cache == null ? "--no-cache" : "--cache-dir=" + cache));
    if (repository.location().startsWith("sftp:")) {
      words.add("--option=sftp.args=-oBatchMode=yes -oServerAliveInterval=30");
    }
    words.addAll(arguments);
    ProcessBuilder tool =
        new ProcessBuilder(words).directory(folder == null ? null : folder.toFile());
    tool.environment().clear();
    tool.environment().putAll(environment);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      return new Ended(
          Subprocess.run(tool, limit, out, LASTING.asPredicate()), out.toString(UTF_8));
    } catch (IOException e) {
      throw Failures.cannot("run restic", e);
    }
  }

  private String succeeded(Ended ended) {
    if (ended.result().exit() != 0) {
      throw ended.foundNoRepository() ? gone() : failure(ended.result());
    }
    return ended.output();
  }

  private ProblemException failure(Subprocess.Result result) {

    List<String> lines =
        result.errors().stream()
            .filter(line -> !line.contains("signal terminated received"))
            .map(this::readable)
            .distinct()
            .toList();
    String cause =
        lines.stream()
            .filter(line -> line.matches("(?i).*(fatal|error|failed).*"))
            .findFirst()
            .orElse(result.exit() < 0 ? "it does not answer" : readable(result.lastError()));
    return Problem.of(
            REPOSITORY_FAILED,
            "restic cannot use the repository "
                + repository.name()
                + ": "
                + cause.replaceFirst("^(Error|Fatal): ", ""))
        .withLogs(lines.stream().filter(not(cause::equals)).limit(4).toList())
        .withHint("Check its address, its credentials and its free space.")
        .exception();
  }

  /** Under {@code --json}, restic prints its errors as JSON too. */
  private String readable(String line) {
    String text =
        line.replaceFirst("^\\{.*\"message\":\"(.*?)\"[,}].*", "$1")
            .replaceFirst("^.* returned error, retrying after \\S+ ", "Error: ");
    for (String secret :
        repository.credentials().entrySet().stream()
            .filter(each -> each.getKey().matches(".*(SECRET|TOKEN|PASSWORD).*"))
            .map(Map.Entry::getValue)
            .filter(not(String::isEmpty))
            .toList()) {
      text = text.replace(secret, "***");
    }
    return text.substring(0, Math.min(text.length(), 400));
  }

  private static Problem missing(String message) {
    return Problem.of(TOOL_MISSING, message)
        .withHint(
            "Backups need restic 0."
                + OLDEST_MINOR
                + " or later on the PATH, on the controller's machine and on each node that has data.");
  }
}
