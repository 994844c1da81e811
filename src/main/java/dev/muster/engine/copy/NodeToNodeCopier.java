package dev.muster.engine.copy;

import static java.util.Objects.requireNonNull;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.StreamPart;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.DataJob;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.support.StreamParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Copies data from one node to another, on streams that the controller joins. */
record NodeToNodeCopier(
    DataLocator locator,
    Tools tools,
    Rsync rsync,
    Function<NodeCallRequest, StreamEnd> controller) {
  /** Passes are repeated while they take longer than this, so that little is left for the last. */
  private static final Duration SHORT_PASS = Duration.ofSeconds(2);

  private static final int MOST_PASSES = 3;

  /**
   * The sender's first part.
   *
   * @param file its name, if the item is a single file
   */
  record Offer(boolean exists, @Nullable String file, long bytes) {}

  void send(ModuleWorkload workload, NodeCallRequest.SendData request, StreamEnd stream)
      throws IOException {
    DataItem item =
        DataItem.copied(workload.services().values()).stream()
            .filter(each -> each.name().equals(request.item()))
            .findFirst()
            .orElse(null);
    Path path = item == null ? null : locator.existing(workload, item).orElse(null);
    if (item == null || path == null) {
      stream.send(StreamParts.json(StreamPart.Lane.OUT, new Offer(false, null, 0)));
      return;
    }
    Rsync.requireInstalled();
    boolean last = request.pass() == NodeCallRequest.SendData.Pass.LAST;
    boolean measure = request.pass() == NodeCallRequest.SendData.Pass.MEASURE;
    if (last) {
      locator.requireUnused(workload, List.of(item));
    }
    String file = Files.isDirectory(path) ? null : String.valueOf(path.getFileName());
    stream.send(
        StreamParts.json(
            StreamPart.Lane.OUT, new Offer(true, file, measure ? tools.sizeOf(path) : 0)));
    if (!measure) {
      rsync.serve(stream, path);
    }
    if (last) {
      locator.requireUnused(workload, List.of(item));
    }
  }

  void fill(DataJob.Copy copy, Map<DataItem, SpareCopies.Spare> spares) throws IOException {
    long bytes = 0;
    for (Map.Entry<DataItem, SpareCopies.Spare> each : spares.entrySet()) {
      Path folder = Path.of(each.getValue().folder());
      try (StreamEnd stream = open(copy, each.getKey(), NodeCallRequest.SendData.Pass.MEASURE)) {
        bytes += offerOn(stream).bytes() - tools.sizeOf(folder);
      }
      Tools.requireRoom(folder, bytes);
    }
    Duration took = SHORT_PASS;
    for (int pass = 0; pass < MOST_PASSES && took.compareTo(SHORT_PASS) >= 0; pass++) {
      long began = System.nanoTime();
      pass(copy, spares, NodeCallRequest.SendData.Pass.LIVE);
      took = Duration.ofNanos(System.nanoTime() - began);
    }
  }

  void pass(
      DataJob.Copy copy,
      Map<DataItem, SpareCopies.Spare> spares,
      NodeCallRequest.SendData.Pass pass)
      throws IOException {
    for (Map.Entry<DataItem, SpareCopies.Spare> each : spares.entrySet()) {
      Path content = each.getValue().content();
      Files.createDirectories(requireNonNull(content.getParent()));
      try (StreamEnd stream = open(copy, each.getKey(), pass)) {
        Offer offer = offerOn(stream);
        if (offer.exists()) {
          rsync.pull(
              stream,
              offer.file(),
              content,
              each.getKey(),
              pass == NodeCallRequest.SendData.Pass.LIVE);
        } else {
          tools.delete(content);
          Files.createDirectory(content);
        }
      }
      tools.flush(Path.of(each.getValue().folder()));
    }
  }

  private StreamEnd open(DataJob.Copy copy, DataItem item, NodeCallRequest.SendData.Pass pass) {
    return controller.apply(
        new NodeCallRequest.SendData(
            copy.draft().owner().on(requireNonNull(copy.node())), item.name(), pass));
  }

  private static Offer offerOn(StreamEnd stream) {
    return StreamParts.result(stream.receive(), Offer.class);
  }
}
