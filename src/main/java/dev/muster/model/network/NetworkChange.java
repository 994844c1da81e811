package dev.muster.model.network;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Words;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The body of a request that changes the private network. What is null stays as it is. */
@GenerateWithMethods
public record NetworkChange(
    MeshNetwork.@Nullable Mode mode,
    @Nullable String range,
    boolean rotate,
    boolean retry,
    boolean force,
    boolean dryRun)
    implements NetworkChangeBuilder.With {
  /** As it is typed, for the audit and the events. */
  public String command() {
    return Stream.of(
            "network",
            mode == null ? "" : Words.of(mode),
            range == null ? "" : "range " + Subnet.parse(range).map(Subnet::toString).orElse("?"),
            rotate ? "rotate" : "",
            retry ? "retry" : "",
            force ? "--force" : "")
        .filter(word -> !word.isEmpty())
        .collect(Collectors.joining(" "));
  }
}
