package dev.muster.home;

import static dev.muster.model.ProblemCode.NO_SUCH_CONTEXT;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.NameValidator;
import dev.muster.model.Suggestions;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The other meshes that a home has logins for, and the one that its commands go to. */
public record Contexts(Home home) {
  /** The home's own controller or login. */
  public static final String DEFAULT = "default";

  private static final String SUFFIX = ".json";

  public List<String> names() {
    return Stream.of(requireNonNullElse(folder().toFile().list(), new String[0]))
        .filter(name -> name.endsWith(SUFFIX))
        .map(name -> name.substring(0, name.length() - SUFFIX.length()))
        .sorted()
        .toList();
  }

  public String current() {
    return Home.read(choiceFile(), String.class).orElse(DEFAULT);
  }

  /** Where the login of this context is, or would be. */
  public Path fileOf(String name) {
    return name.equals(DEFAULT)
        ? home.loginFile()
        : folder().resolve(NameValidator.check("context", name) + SUFFIX);
  }

  /** Returns the name if there is such a context. */
  public String known(String name) {
    if (!name.equals(DEFAULT) && !Files.exists(fileOf(name))) {
      throw Suggestions.unknown(
              NO_SUCH_CONTEXT, name, Stream.concat(Stream.of(DEFAULT), names().stream()).toList())
          .withFixes("muster context ls")
          .exception();
    }
    return name;
  }

  public void add(String name, LoginFile login) throws IOException {
    home.create();
    SafeFiles.privateDirectory(folder());
    Home.write(fileOf(name), login);
  }

  public void use(String name) throws IOException {
    home.create();
    Home.write(choiceFile(), known(name));
  }

  private Path folder() {
    return home.root().resolve("contexts");
  }

  private Path choiceFile() {
    return home.root().resolve("context.json");
  }
}
