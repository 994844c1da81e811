package dev.muster.daemon.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.BuildManifest;
import dev.muster.support.Json;
import dev.muster.support.StreamParts;
import dev.muster.support.ThisBuild;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuildDownloadTest {
  private static final Map<String, String> NEW =
      new TreeMap<>(
          Map.of(
              "lib/same.jar", "same", "lib/muster.jar", "new", "runtime/bin/java", "later java"));

  @TempDir Path folder;
  private final List<String> sent = new CopyOnWriteArrayList<>();

  @Test
  void onlyWhatDiffersTravels() throws IOException {
    Path build = download(ThisBuild.processor(), NEW, NEW);

    assertThat(sent).containsExactly("lib/muster.jar", "runtime/bin/java");
    NEW.forEach((name, content) -> assertThat(build.resolve(name)).hasContent(content));
    assertThat(build.resolve("runtime/bin/java")).isExecutable();
    assertThat(build.resolve("lib/gone.jar")).doesNotExist();
  }

  @Test
  void aNodeWithAnotherProcessorKeepsItsRuntime() throws IOException {
    Path build = download("other", NEW, NEW);

    assertThat(sent).containsExactly("lib/muster.jar");
    assertThat(build.resolve("runtime/bin/java")).hasContent("own java");
  }

  @Test
  void aFileThatIsNotTheOneListedLeavesNoBuild() {
    assertThatThrownBy(() -> download("other", NEW, Map.of("lib/muster.jar", "bad")))
        .hasMessageContaining("has changed");
    assertThat(folder.resolve("builds")).isEmptyDirectory();
  }

  @Test
  void noFileLeadsOutOfTheBuild() {
    Map<String, String> files = Map.of("../../out", "text");
    assertThatThrownBy(() -> download("other", files, files)).hasMessageContaining("leads out");
  }

  private Path download(String processor, Map<String, String> listed, Map<String, String> served)
      throws IOException {
    Map<String, Path> own = new TreeMap<>();
    for (var file :
        Map.of(
                "lib/same.jar",
                "same",
                "lib/muster.jar",
                "old",
                "lib/gone.jar",
                "",
                "runtime/bin/java",
                "own java")
            .entrySet()) {
      own.put(
          file.getKey(), Files.writeString(folder.resolve("own" + own.size()), file.getValue()));
    }
    List<BuildManifest.Entry> entries = new ArrayList<>();
    listed.forEach((name, content) ->
        entries.add(
            new BuildManifest.Entry(
                name,
                content.length(),
                Digests.of(content.getBytes(UTF_8)),
                name.endsWith("java"))));
    try (StreamEnd node = new StreamEnd()) {
      node.otherEnd()
          .serve(stream -> {
            stream.send(
                StreamParts.json(
                    StreamPart.Lane.OUT, new BuildManifest("1+new", "new", processor, entries)));
            for (String name : Json.read(stream.receive().data().toArray(), String[].class)) {
              sent.add(name);
              stream.send(
                  new StreamPart(StreamPart.Lane.OUT, Bytes.of(served.get(name).getBytes(UTF_8))));
              stream.send(new StreamPart(StreamPart.Lane.OUT, Bytes.EMPTY));
            }
            return true;
          });
      return new BuildDownload(node).into(folder.resolve("builds"), own);
    }
  }
}
