package dev.muster.cli.backup;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.BACKUP_IN_HOME;
import static dev.muster.model.ProblemCode.FILE_EXISTS;
import static dev.muster.model.ProblemCode.KEY_IN_HOME;
import static dev.muster.model.ProblemCode.NEW_BACKUP_KEY;
import static dev.muster.model.ProblemCode.NO_FOLDER;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.restore.BackupManifest;
import dev.muster.model.restore.BackupRequest;
import dev.muster.model.restore.BackupResult;
import dev.muster.model.restore.BackupSchedule;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.support.AgeKey;
import dev.muster.support.BackupFile;
import dev.muster.support.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Write all that a new controller needs to one encrypted file. `data backup` takes the volumes.",
    footer = "%nWith no argument, it shows the schedule.")
public final class BackupCommand implements Callable<Integer> {
  private static final int USUALLY_KEPT = 14;

  private final Session session;
  private final List<Problem> warnings = new ArrayList<>();
  private String openedBy = "";

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "Or a folder, in which it is named after its time.")
  @Nullable Path target;

  @Option(
      names = "--key",
      paramLabel = "FILE",
      description =
          "The age key that can decrypt it, made if absent (" + BackupKeyLocator.DEFAULT + ").")
  @Nullable Path key;

  @Option(
      names = "--recipient",
      paramLabel = "RECIPIENT",
      description = "An age public key to encrypt it for. No key file is then used without --key.")
  List<String> recipients = new ArrayList<>();

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description =
          "Have the controller write one this often, to the repository or to this folder on its own machine.")
  @Nullable Duration every;

  @Option(
      names = "--keep",
      paramLabel = "COUNT",
      description = "How many scheduled backups stay (" + USUALLY_KEPT + ").")
  @Nullable Integer keep;

  @Option(
      names = "--repo",
      paramLabel = "NAME",
      description = "Put it into this repository, in place of a file.")
  @Nullable String repository;

  @Option(names = "--off", description = "End the schedule. Its backups stay.")
  boolean off;

  @Option(names = "--dry-run", description = "Check it, and write nothing.")
  boolean dryRun;

  public BackupCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException {
    boolean described = every != null || key != null || !recipients.isEmpty();
    if ((keep != null && every == null)
        || ((target == null && repository == null) ? described : off)
        || (target != null && repository != null)) {
      throw UsageErrors.error(
          "give it FILE, FOLDER or --repo NAME, with --every DURATION [--keep COUNT] for a schedule; or --off alone");
    }
    BackupResult result;
    if (target != null) {
      Path path = BackupKeyLocator.absolute(session, target);
      if (BackupKeyLocator.isInHome(session, path)) {
        warnings.add(Problem.of(BACKUP_IN_HOME, path + " is in MUSTER_HOME, and is lost with it"));
      }
      result = every == null ? once(path) : schedule(path.toString(), every);
    } else if (repository != null) {
      session.api().get(ApiPaths.BACKUP_SCHEDULE, BackupResult.class);
      result =
          every != null
              ? schedule(null, every)
              : session
                  .api()
                  .post(
                      ApiPaths.BACKUP + "/snapshots",
                      new BackupRequest.ToRepository(session.org(), repository, readers(), dryRun),
                      BackupResult.class);
    } else {
      result = off ? post(null) : session.api().get(ApiPaths.BACKUP_SCHEDULE, BackupResult.class);
    }
    session.show(result.plus(warnings), this::print);
    ProblemText.warnings(session.err(), result.plus(warnings).warnings());
    return ExitCode.SUCCESS;
  }

  private BackupResult once(Path path) throws IOException {
    Path file =
        Files.isDirectory(path) ? path.resolve(BackupFile.name("muster-", Instant.now())) : path;
    if (Files.exists(file) && !(Files.isRegularFile(file) && BackupFile.isAgeFile(file))) {
      throw Problem.of(FILE_EXISTS, file + " exists, and is not a backup")
          .withHint("Choose another name.")
          .exception();
    }
    if (!Files.isDirectory(requireNonNull(file.getParent()))) {
      throw Problem.of(NO_FOLDER, "there is no folder " + file.getParent()).exception();
    }
    // The controller is asked first, so that no key is made for a backup that is refused.
    session.api().get(ApiPaths.BACKUP_SCHEDULE, BackupResult.class);
    List<String> readers = readers();
    if (dryRun) {
      return BackupResult.of(ChangeOutcome.PLANNED);
    }
    try {
      BackupManifest manifest =
          BackupFile.save(
              file,
              (checker, out) -> {
                List<String> all = Stream.concat(readers.stream(), Stream.of(checker)).toList();
                session.api().download(ApiPaths.BACKUP, new BackupRequest.Take(all), out);
              });
      return BackupResult.of(ChangeOutcome.DONE, file.toString(), manifest);
    } catch (IOException e) {
      throw Failures.cannot("write " + file, e);
    }
  }

  private BackupResult schedule(@Nullable String folder, Duration interval) throws IOException {
    int kept = requireNonNullElse(keep, USUALLY_KEPT);
    return post(
        new BackupSchedule(
            folder,
            interval.toSeconds(),
            kept,
            readers(),
            null,
            folder == null ? session.org() : null,
            repository));
  }

  private BackupResult post(@Nullable BackupSchedule schedule) {
    return session
        .api()
        .post(
            ApiPaths.BACKUP_SCHEDULE,
            new BackupRequest.Schedule(schedule, dryRun),
            BackupResult.class);
  }

  private List<String> readers() throws IOException {
    recipients.forEach(BackupCommand::checkRecipient);
    List<String> all = new ArrayList<>(recipients);
    List<String> names = new ArrayList<>(recipients);
    if (key != null || recipients.isEmpty()) {
      Path file =
          key == null ? BackupKeyLocator.usual(session) : BackupKeyLocator.absolute(session, key);
      all.add(keyAt(file).recipient());
      names.addFirst(file.toString());
    }
    openedBy = String.join(" or ", names);
    return all;
  }

  /** The error does not quote the argument, since it may be the private key. */
  private static void checkRecipient(String recipient) {
    if (!recipient.startsWith("age1")) {
      throw UsageErrors.error("--recipient takes an age public key, which starts with age1");
    }
    AgeKey.seal(recipient, new byte[1]);
  }

  private AgeKey keyAt(Path file) throws IOException {
    if (BackupKeyLocator.isInHome(session, file)) {
      throw Problem.of(KEY_IN_HOME, "the key " + file + " would be lost with MUSTER_HOME")
          .withHint("Name one elsewhere with --key FILE.")
          .exception();
    }
    if (!Files.exists(file)) {
      if (dryRun) {
        return AgeKey.generate();
      }
      Files.createDirectories(requireNonNull(file.getParent()));
      warnings.add(
          Problem.of(NEW_BACKUP_KEY, "the key " + file + " is new, and is only on this machine")
              .withHint("Copy it to a safe place now: without it, nobody can open the backup."));
    }
    return AgeKey.loadOrCreate(file);
  }

  private void print(TextPrinter out, BackupResult result) {
    if (result.outcome() == ChangeOutcome.PLANNED) {
      out.line("Nothing was written: this was a dry run.");
      return;
    }
    if (result.file() != null) {
      out.line("Wrote " + result.file() + ", and read it back.");
      out.line("Restoring it needs " + openedBy + ".");
    }
    BackupSchedule schedule = result.schedule();
    if (schedule != null) {
      out.line(
          "The controller writes a backup to %s every %s, and keeps %d. The last was at %s."
              .formatted(
                  schedule.destination(),
                  Words.duration(Duration.ofSeconds(schedule.everySeconds())),
                  schedule.keep(),
                  schedule.last()));
    } else if (target == null && repository == null) {
      out.line("No backups are scheduled.");
    }
  }
}
