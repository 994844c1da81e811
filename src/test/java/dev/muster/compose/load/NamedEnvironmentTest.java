package dev.muster.compose.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.compose.Folder;
import dev.muster.model.Problem;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NamedEnvironmentTest {
  private Folder folder;

  @BeforeEach
  void writeFiles(@TempDir Path root) {
    folder =
        new Folder(root.resolve("shop"))
            .compose(module("{files: [prod.yaml], env_files: [prod.env]}"))
            .file("prod.yaml", "services: {web: {}}")
            .file("dev.yaml", "services: {web: {environment: {DEBUG: '1'}}}")
            .file("prod.env", "PASSWORD=live\nTAG=1\nUNUSED=1");
  }

  @Test
  void theDevelopersFilesAreLeftOut() {
    folder.file("compose.override.yaml", "services: {web: {}}");
    assertThat(production().files())
        .map(Path::getFileName)
        .map(Path::toString)
        .containsExactly("compose.yaml", "prod.yaml");

    folder.file(".env", "COMPOSE_FILE=compose.yaml:dev.yaml");
    assertThat(production().files())
        .map(Path::getFileName)
        .map(Path::toString)
        .containsExactly("compose.yaml", "prod.yaml");
  }

  @Test
  void aValueThatTheShellOverridesIsNamed() {
    folder.shell("PASSWORD", "of-staging").shell("TAG", "1").shell("UNUSED", "2");

    assertThat(production().overridden(folder.options(), Set.of("PASSWORD", "TAG")))
        .map(Problem::message)
        .contains("the shell's PASSWORD goes before what the environment production has");
  }

  @Test
  void aMistakeInAnEnvironmentIsRefused() {
    folder.compose(module("{any: 2, spread: true}"));
    assertThatThrownBy(this::production).hasMessageContaining("both `any` and `spread`");

    folder.compose(module("{env_file: [prod.env]}"));
    assertThatThrownBy(this::production).hasMessageContaining("env_file");
  }

  private static String module(String production) {
    return "x-muster: {environments: {production: "
        + production
        + "}}\nservices: {web: {image: app}}";
  }

  private NamedEnvironment production() {
    return NamedEnvironment.allOf(folder.options()).get("production");
  }
}
