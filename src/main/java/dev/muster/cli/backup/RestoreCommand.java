package dev.muster.cli.backup;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NO_SUCH_SNAPSHOT;
import static dev.muster.model.ProblemCode.RECORD_DAMAGED;
import static java.util.Objects.requireNonNull;

import dev.muster.cli.data.RepositoryLogin;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.AllowRefusalOption;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.Problem;
import dev.muster.model.data.Repository;
import dev.muster.model.restore.BackupResult;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.support.AgeKey;
import dev.muster.support.Failures;
import dev.muster.support.SafeFiles;
import dev.muster.support.restic.MeshBackups;
import dev.muster.support.restic.Restic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Make this home the controller of a backup's mesh. What runs on the nodes is left as it"
            + " is.")
public final class RestoreCommand implements Callable<Integer> {
  private final Session session;

  @Parameters(arity = "0..1", paramLabel = "FILE")
  @Nullable Path file;

  @Option(
      names = "--from",
      paramLabel = "ADDRESS",
      description =
          "Take the newest backup in this repository. Its login comes on standard input, as for `repo add`.")
  @Nullable String from;

  @Option(
      names = "--snapshot",
      paramLabel = "ID",
      description = "With --from, another than the newest.")
  @Nullable String snapshot;

  @Option(
      names = "--key",
      paramLabel = "FILE",
      description = "The age key that opens it (" + BackupKeyLocator.DEFAULT + ").")
  @Nullable Path key;

  @Option(
      names = "--force",
      description = "Go on although this home has a store. It is moved aside.")
  boolean force;

  @Mixin AllowRefusalOption allow = new AllowRefusalOption();

  @Option(
      names = "--dry-run",
      description = "Read and check all of the backup, and change nothing.")
  boolean dryRun;

  public RestoreCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException {
    if ((file == null) == (from == null) || (snapshot != null && from == null)) {
      throw UsageErrors.error("give it FILE, or --from ADDRESS [--snapshot ID]");
    }
    if (file != null) {
      return restore(BackupKeyLocator.absolute(session, file));
    }
    Path folder = Files.createTempDirectory("muster-restore");
    try {
      return restore(fetch(requireNonNull(from), folder));
    } finally {
      SafeFiles.deleteTree(folder);
    }
  }

  private Path fetch(String address, Path folder) {
    MeshBackups backups =
        new MeshBackups(
            new Repository(
                    "",
                    address,
                    "",
                    RepositoryLogin.location(session, address),
                    RepositoryLogin.read(session, address))
                .checked());
    List<Restic.Listed> all =
        backups.list().stream()
            .filter(each -> snapshot == null || each.id().startsWith(snapshot))
            .toList();
    if (all.isEmpty()) {
      throw Problem.of(
              NO_SUCH_SNAPSHOT,
              address + " has no " + (snapshot == null ? "" : "such ") + "backup of a mesh")
          .withHint("`muster backup --repo` writes them.")
          .exception();
    }
    Set<String> meshes = new HashSet<>();
    List<Restic.Listed> newest = all.stream().filter(each -> meshes.add(each.hostname())).toList();
    if (newest.size() > 1) {
      throw Problem.of(
              NO_SUCH_SNAPSHOT, address + " has the backups of " + newest.size() + " meshes")
          .withHint("These are the newest of each. Your key opens only yours.")
          .withFixes(
              newest.stream()
                  .map(each -> session.commandLine() + " --snapshot " + each.id().substring(0, 8))
                  .toList())
          .exception();
    }
    return backups.fetch(newest.getFirst().id(), folder);
  }

  private int restore(Path backup) {
    BackupResult result =
        session
            .daemons()
            .restorer()
            .restore(
                session.connector().home(),
                backup,
                keys(),
                new DryRunAndOverrides(
                    dryRun, force, false, false, allow.codes(), session.commandLine()));
    ProblemText.warnings(session.err(), result.warnings());
    return session.show(result, RestoreCommand::print);
  }

  /** By default the store's key is tried too, since it opens the backups taken before upgrades. */
  private List<AgeKey> keys() {
    Stream<Path> files =
        key != null
            ? Stream.of(BackupKeyLocator.absolute(session, key))
            : Stream.of(
                    BackupKeyLocator.usual(session),
                    session.connector().home().store().resolve("store.key"))
                .filter(Files::exists);
    return files.map(RestoreCommand::read).toList();
  }

  private static AgeKey read(Path file) {
    try {
      return AgeKey.load(file);
    } catch (IOException e) {
      throw Failures.cannot("read the key " + file, e);
    }
  }

  private static void print(TextPrinter out, BackupResult result) {
    String what = "mesh " + result.mesh() + " as it was at " + result.takenAt();
    if (result.outcome() == ChangeOutcome.PLANNED) {
      out.line(
          result.file()
              + (result.warnings().stream().anyMatch(each -> each.is(RECORD_DAMAGED))
                  ? " has damaged records, restores without them, and holds "
                  : " is whole, and holds ")
              + what
              + ". Nothing was changed.");
      return;
    }
    out.line("Restored " + what + ". What is newer on a node is reported, and left running. Next:");
    result.next().forEach(command -> out.line("    " + command));
  }
}
