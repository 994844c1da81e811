package dev.muster.controller.nodes;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Bytes;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.BuildManifest;
import dev.muster.support.BuildFiles;
import dev.muster.support.Json;
import dev.muster.support.StreamParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends nodes the files of this controller's Muster. */
final class BuildServer {
  private @Nullable BuildManifest manifest;

  /** Sends the manifest, and then each file that the node names, with an empty part after it. */
  boolean send(StreamEnd stream) throws IOException {
    stream.send(StreamParts.json(StreamPart.Lane.OUT, manifest()));
    Map<String, Path> files = BuildFiles.list();
    for (String name : Json.read(stream.receive().data().toArray(), String[].class)) {
      Path file = files.get(name);
      if (file == null) {
        throw new IOException("the controller's Muster has no file " + name);
      }
      Files.copy(file, StreamParts.output(StreamPart.Lane.OUT, stream::send));
      stream.send(new StreamPart(StreamPart.Lane.OUT, Bytes.EMPTY));
    }
    return true;
  }

  private synchronized BuildManifest manifest() throws IOException {
    if (manifest == null) {
      manifest = BuildFiles.manifest();
    }
    return manifest;
  }
}
