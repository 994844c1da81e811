package dev.muster.engine.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.host.CommandOutput;
import dev.muster.model.network.NetworkPlan;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** This node's WireGuard keys, a file for each generation. They are made here, and stay here. */
final class NodeKeys {
  private record Key(String secret, String published) {}

  private final Path folder;
  private final NetworkTools tools;
  private final NavigableMap<Integer, Key> keys = new TreeMap<>();
  private int inUse = -1;

  NodeKeys(Path folder, NetworkTools tools) {
    this.folder = folder;
    this.tools = tools;
  }

  /** Makes the key that the plan asks for, and chooses the one that it names. */
  void follow(@Nullable NetworkPlan plan) throws IOException {
    if (keys.isEmpty()) {
      for (String name :
          requireNonNullElse(
              folder.toFile().list((_, file) -> file.matches("\\d{1,9}")), new String[0])) {
        load(Integer.parseInt(name));
      }
    }
    int wanted = plan == null ? 0 : plan.keyGeneration();
    if (keys.isEmpty() || keys.lastKey() < wanted) {
      SafeFiles.write(
          SafeFiles.privateDirectory(folder).resolve(Integer.toString(wanted)),
          tools.run("wg", "genkey").getBytes(UTF_8));
      load(wanted);
    }
    inUse =
        keys.entrySet().stream()
            .filter(each -> plan != null && each.getValue().published().equals(plan.key()))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse(keys.containsKey(inUse) ? inUse : keys.lastKey());
    for (int old : List.copyOf(keys.headMap(inUse).keySet())) {
      Files.deleteIfExists(folder.resolve(Integer.toString(old)));
      keys.remove(old);
    }
  }

  String privateKey() {
    return requireNonNull(keys.get(inUse)).secret();
  }

  /** Empty before the first {@link #follow}, as is {@link #newestKey}. */
  String publicKey() {
    return Optional.ofNullable(keys.get(inUse)).map(Key::published).orElse("");
  }

  String newestKey() {
    return keys.isEmpty() ? "" : keys.lastEntry().getValue().published();
  }

  int newestGeneration() {
    return keys.isEmpty() ? 0 : keys.lastKey();
  }

  /** A damaged key is left out, and so replaced. */
  private void load(int generation) throws IOException {
    String secret =
        Files.readString(folder.resolve(Integer.toString(generation)), StandardCharsets.ISO_8859_1)
            .strip();
    CommandOutput published = tools.attempt(secret, "wg", "pubkey");
    if (published.exit() == 0) {
      keys.put(generation, new Key(secret, published.output()));
    }
  }
}
