package dev.muster.model.plan;

import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A command for {@code exec} or {@code run}.
 *
 * @param command empty, for {@code run}, means the service's own
 * @param entrypoint for {@code run}: replaces the service's
 * @param stdin whether the command gets the user's standard input
 * @param terminal null for none
 */
@ExternalName("Invocation")
@GenerateWithMethods
public record ExecOrRunCommand(
    List<String> command,
    @Nullable List<String> entrypoint,
    SortedMap<String, String> environment,
    @Nullable String user,
    @Nullable String workingDir,
    boolean stdin,
    @Nullable TerminalSize terminal)
    implements ExecOrRunCommandBuilder.With {

  /** A command with no input, terminal or overrides. */
  public static ExecOrRunCommand of(List<String> command) {
    return new ExecOrRunCommand(command, null, new TreeMap<>(), null, null, false, null);
  }
}
