package dev.muster.compose.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.compose.schema.ComposeFileSchema;
import dev.muster.compose.schema.Form;
import dev.muster.model.ProblemException;
import dev.muster.model.spec.ModuleSpec;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Gives each honoured key two values, and requires two different modules. */
class NoKeyIsDroppedTest {
  /** These choose what is read, or have one meaning on a single node. Other tests cover them. */
  private static final Pattern ELSEWHERE =
      Pattern.compile(
          "name|include.*|secrets.*|configs.*|services\\.(?:extends|profiles|env_file|label_file)\\b.*|services\\.ports\\.mode"
              + "|services\\.deploy\\.rollback_config\\.failure_action");

  private static final List<String> VALUES =
      List.of(
          "true",
          "false",
          "1",
          "2",
          "0.5",
          "'1'",
          "'2'",
          "1s",
          "2s",
          "aa",
          "bb",
          "/aa",
          "/bb",
          "./aa",
          "./bb",
          "10.0.0.1",
          "10.0.0.2",
          "host",
          "private",
          "always",
          "never",
          "none",
          "any",
          "pause",
          "rollback",
          "start-first",
          "stop-first",
          "dnsrr",
          "tcp",
          "udp",
          "z",
          "Z",
          "enabled",
          "disabled",
          "service_healthy",
          "service_started",
          "bind",
          "tmpfs",
          "['a=10.0.0.1']",
          "['a=10.0.0.2']");

  /** What else a mapping needs to be valid. */
  private static final Map<String, String> BESIDE =
      Map.ofEntries(
          Map.entry("services", "image: a"),
          Map.entry("services.ports", "target: 9"),
          Map.entry("services.devices", "source: /s, target: /t"),
          Map.entry("services.depends_on", "condition: service_started"),
          Map.entry("services.volumes", "type: bind, source: /s, target: /t"),
          Map.entry("services.secrets", "source: aa"),
          Map.entry("services.configs", "source: aa"),
          Map.entry("services.build.secrets", "source: aa"),
          Map.entry("services.post_start", "command: a"),
          Map.entry("services.pre_stop", "command: a"),
          Map.entry("services.deploy.resources.reservations.devices", "capabilities: [gpu]"));

  /** What these keys need beside them instead. */
  private static final Map<String, String> INSTEAD =
      Map.of(
          "services.pull_refresh_after",
          "image: a, pull_policy: refresh",
          "services.volumes.volume",
          "type: volume, target: /t",
          "services.volumes.tmpfs",
          "type: tmpfs, target: /t");

  @TempDir Path temporary;

  static Stream<String> honouredLeaves() {
    List<String> keys = KeyTable.all().stream().map(KeyTable.Row::key).toList();
    return KeyTable.all().stream()
        .filter(row -> row.docker().isHonoured())
        .map(KeyTable.Row::key)
        .filter(key ->
            !ELSEWHERE.matcher(key).matches()
                && keys.stream().noneMatch(other -> other.startsWith(key + ".")));
  }

  @ParameterizedTest
  @MethodSource("honouredLeaves")
  void anHonouredKeyReachesTheSpec(String key) {
    Folder folder = new Folder(temporary.resolve("app"));
    List.of("Dockerfile", "aa/Dockerfile", "bb/Dockerfile", "1", "2")
        .forEach(name -> folder.file(name, "FROM " + name));
    Set<ModuleSpec> specs = new HashSet<>();
    for (Iterator<String> values = VALUES.iterator(); values.hasNext() && specs.size() < 2; ) {
      String section = key.substring(0, key.indexOf('.'));
      String value = values.next();
      String entry =
          nest(
              ((Form.MapOf) ComposeFileSchema.PROJECT.fields().get(section)).value(),
              section,
              key,
              value);
      folder.compose(
          """
          services: {aa: {image: a, networks: [aa], volumes: ["aa:/a"]}, bb: {image: a}}
          networks: {aa: }
          volumes: {aa: }
          secrets: {aa: {environment: HOME}, bb: {environment: HOME}}
          configs: {aa: {content: a}, bb: {content: b}}
          ---
          %s: {%s: %s}
          """
              .formatted(section, section.equals("services") ? "web" : "aa", entry));
      try {
        specs.add(folder.spec());
      } catch (ProblemException notOfThisKeysType) {
        continue;
      }
    }
    assertThat(specs).hasSize(2);
  }

  private static String nest(Form form, String path, String key, String value) {
    return switch (form.core()) {
      case Form.ListOf list ->
          value.startsWith("[") && path.equals(key)
              ? value
              : "[" + nest(list.item(), path, key, value) + "]";
      case Form.MapOf map -> "{aa: " + nest(map.value(), path, key, value) + "}";
      case Form.Struct struct -> {
        String name = key.substring(path.length() + 1).split("\\.")[0];
        String inner = path + "." + name;
        String beside = INSTEAD.getOrDefault(inner, BESIDE.getOrDefault(path, ""));
        yield "{<<: {"
            + beside
            + "}, "
            + name
            + ": "
            + nest(struct.fields().get(name), inner, key, value)
            + "}";
      }
      default -> value;
    };
  }
}
