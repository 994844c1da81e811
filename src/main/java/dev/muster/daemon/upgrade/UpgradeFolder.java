package dev.muster.daemon.upgrade;

import dev.muster.home.Home;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.support.SafeFiles;
import dev.muster.support.Subprocess;
import dev.muster.support.ThisBuild;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The builds that a node has fetched, and the record of its last attempt to change to one. */
record UpgradeFolder(Path root) {
  /**
   * A trial of a new build.
   *
   * @param from the version that began it
   * @param troubles those that the engine had before
   */
  record Attempt(EngineUpgrade upgrade, String from, List<String> troubles) {}

  /** The launcher knows this path too. */
  static UpgradeFolder of(Home home) {
    return new UpgradeFolder(home.root().resolve("upgrade"));
  }

  Path builds() {
    return root.resolve("builds");
  }

  Path trialLog() {
    return root.resolve("trial.log");
  }

  Optional<Attempt> attempt() {
    return Home.read(attemptFile(), Attempt.class);
  }

  void save(Attempt attempt) throws IOException {
    Home.write(attemptFile(), attempt);
  }

  void forgetAttempt() throws IOException {
    Files.deleteIfExists(attemptFile());
    Files.deleteIfExists(trialLog());
  }

  /**
   * Has the launcher run this process's build from now on. The link is named after the build that
   * is installed, so it no longer counts once someone installs another.
   */
  void chooseThisBuild() throws IOException {
    Path draft = root.resolve("draft");
    Files.deleteIfExists(draft);
    Files.createSymbolicLink(draft, builds().resolve(ThisBuild.id()));
    SafeFiles.putInPlace(draft, root.resolve("for-" + ThisBuild.installedId()));
  }

  /** Deletes the builds that no process runs on. */
  void prune() throws IOException {
    Subprocess.run(
        new ProcessBuilder(
            "sh",
            "-c",
            ". \"$1/prune.sh\" && prune_builds \"$2\" \"$3\"",
            "sh",
            ThisBuild.folder().toString(),
            builds().toString(),
            ThisBuild.id()),
        Duration.ofMinutes(1),
        OutputStream.nullOutputStream());
  }

  private Path attemptFile() {
    return root.resolve("attempt.json");
  }
}
