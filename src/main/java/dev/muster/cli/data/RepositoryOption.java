package dev.muster.cli.data;

import dev.muster.model.NameValidator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that chooses a repository. */
final class RepositoryOption {
  @Option(
      names = "--repo",
      paramLabel = "NAME",
      description = "The repository; by default the one that protects the module, or the only one.")
  @Nullable String name;

  String asQuery() {
    return name == null ? "" : "?repository=" + NameValidator.check("repository", name);
  }
}
