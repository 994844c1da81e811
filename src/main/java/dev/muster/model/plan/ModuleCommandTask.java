package dev.muster.model.plan;

import dev.muster.model.Bytes;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.CredentialWrittenByHook.Mark;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * One of a module's commands, to be run once in a running replica. Values reach it as variables,
 * files or standard input, and never as part of the command.
 *
 * @param id never used for another run, so that a repeated plan runs nothing twice
 * @param files contents, by the variable that is to name the file that holds each
 * @param mark what it writes into the service's data, if a restored controller needs to know that
 */
@GenerateWithMethods
public record ModuleCommandTask(
    String id,
    ResourceOwner owner,
    String service,
    List<String> command,
    SortedMap<String, String> environment,
    Bytes input,
    SortedMap<String, Bytes> files,
    Duration timeout,
    @Nullable Mark mark)
    implements ModuleCommandTaskBuilder.With {
  /** Names the file in which a {@code rotate} hook finds the value before. */
  public static final String PREVIOUS_FILE = "MUSTER_PREVIOUS_FILE";
}
