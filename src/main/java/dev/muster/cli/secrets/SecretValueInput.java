package dev.muster.cli.secrets;

import static dev.muster.model.ProblemCode.*;

import dev.muster.cli.session.CommandEnvironment;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.TerminalMode;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.secrets.SecretId;
import dev.muster.support.Failures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;

/** Reads a value from standard input, which keeps it out of the process list and the history. */
public final class SecretValueInput {
  private SecretValueInput() {}

  /** Unless {@code raw}, one final newline is dropped, and an empty value is refused. */
  public static Bytes read(Session session, String what, boolean raw) {
    byte[] value = session.env().inIsTerminal() && !raw ? typed(session, what) : piped(session);
    int length =
        !raw && value.length > 0 && value[value.length - 1] == '\n'
            ? value.length - 1
            : value.length;
    if (length == 0 && !raw) {
      throw Problem.of(EMPTY_VALUE, "nothing came on standard input")
          .withHint(what + " has to come there.")
          .exception();
    }
    return Bytes.of(Arrays.copyOf(value, length));
  }

  private static byte[] typed(Session session, String what) {
    CommandEnvironment env = session.env();
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    try (TerminalMode _ = TerminalMode.withoutEcho(env.caller())) {
      env.err().print(what + ": ");
      env.err().flush();
      for (int next = env.in().read(); next >= 0 && next != '\n'; next = env.in().read()) {
        line.write(next);
      }
      env.err().println();
    } catch (IOException e) {
      throw Failures.cannot("read standard input", e);
    }
    return line.toByteArray();
  }

  private static byte[] piped(Session session) {
    try {
      // Enough to tell that a value is too large, with or without its newline.
      return session.env().in().readNBytes(SecretId.MAX_BYTES + 2);
    } catch (IOException e) {
      throw Failures.cannot("read standard input", e);
    }
  }
}
