package dev.muster.link.nats;

import static dev.muster.model.ProblemCode.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.model.Problem;
import dev.muster.support.Failures;
import io.nats.client.Nats;
import io.nats.client.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The options for one attempt to connect to the bus.
 *
 * @param urls the servers of one cluster, in the order in which they are tried
 * @param tls null for a bus that is not encrypted
 * @param credentials a NATS credentials file, or a file with the one line {@code USER:PASSWORD}
 */
public record BusConnectOptions(
    List<String> urls, @Nullable SSLContext tls, @Nullable Path credentials) {
  /** Throws if the credentials file is unreadable or malformed. */
  public void check() {
    applyTo(new Options.Builder());
  }

  Options.Builder applyTo(Options.Builder options) {

    if (tls != null) {
      options.sslContext(tls);
    }
    if (credentials == null) {
      return options;
    }
    String text;
    try {
      text = Files.readString(credentials);
    } catch (IOException e) {
      throw Failures.cannot("read the bus's credentials", e);
    }
    if (text.contains("BEGIN NATS USER JWT")) {
      return options.authHandler(Nats.staticCredentials(text.getBytes(UTF_8)));
    }
    List<String> lines = text.lines().toList();
    if (lines.size() != 1 || lines.getFirst().indexOf(':') < 1) {
      throw Problem.of(INVALID_CREDENTIALS, credentials + " holds no credentials for the bus")
          .withHint("Give a NATS .creds file, or a file with the one line USER:PASSWORD.")
          .exception();
    }
    String[] pair = lines.getFirst().split(":", 2);
    return options.userInfo(pair[0], pair[1]);
  }
}
