package dev.muster.cli.modules;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commit that a folder is at, and whether its tree differs from that. */
record GitState(@Nullable String commit, boolean dirty) {
  private static final GitState NONE = new GitState(null, false);
  private static final String COMMIT = "# branch.oid ";

  /** Has no commit outside a repository, or where git does not run. */
  static GitState of(Path folder, Map<String, String> environment) {
    if (Stream.iterate(folder, Objects::nonNull, Path::getParent)
        .noneMatch(each -> Files.exists(each.resolve(".git")))) {
      return NONE;
    }
    ProcessBuilder command =
        new ProcessBuilder(
                "git",
                "--no-optional-locks",
                "-C",
                folder.toString(),
                "status",
                "--porcelain=v2",
                "--branch",
                "--no-ahead-behind")
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    command.environment().clear();
    command.environment().putAll(environment);
    try (BufferedReader output = command.start().inputReader(UTF_8)) {
      List<String> lines = output.lines().toList();
      return lines.stream()
          .filter(line -> line.matches(COMMIT + "\\p{XDigit}+"))
          .findFirst()
          .map(line ->
              new GitState(
                  line.substring(COMMIT.length()),
                  lines.stream().anyMatch(each -> !each.startsWith("#"))))
          .orElse(NONE);
    } catch (IOException noGit) {
      return NONE;
    }
  }
}
