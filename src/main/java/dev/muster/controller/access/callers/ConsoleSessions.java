package dev.muster.controller.access.callers;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.UNAUTHORIZED;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.access.ConsoleSignInMessages;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.PortableToken;
import dev.muster.model.access.Token;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.store.table.SessionTable;
import dev.muster.support.Randoms;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Issues the console's sign-in codes and sessions. A session acts as the token that asked for its
 * code, and ends when that token does.
 */
public final class ConsoleSessions {
  /** Distinguishes a session's secret from a token's. */
  public static final String PREFIX = "console_";

  private static final Duration CODE_LIFE = Duration.ofMinutes(5);
  private static final Duration SESSION_LIFE = Duration.ofHours(12);

  /** Beyond this, a new session evicts an older one of the same token. */
  private static final int MOST_PER_TOKEN = 32;

  private final Store store;
  private final ControllerAddresses endpoints;
  private final InstantSource clock;

  /**
   * Identifies this run of the controller. Sessions on the home's port end with it: any program can
   * then take the port, and an open page would keep sending its secret there.
   */
  private final String run = Randoms.id();

  public ConsoleSessions(Store store, ControllerAddresses endpoints, InstantSource clock) {
    this.store = store;
    this.endpoints = endpoints;
    this.clock = clock;
  }

  public ConsoleSignInMessages.Invitation invite(
      Token caller, ConsoleSignInMessages.Wanted wanted) {
    HostPort address = wanted.direct() ? endpoints.api() : null;
    String code = Randoms.id();
    Instant end = after(CODE_LIFE, caller.expiresAt());
    store.update(tx -> {
      String token = tx.sessions().hashOf(caller).orElseThrow(ConsoleSessions::linkUnusable);
      boolean ofThisRun = token.equals(SessionTable.HOME) && !wanted.direct();
      tx.sessions().trim(clock.instant(), token, MOST_PER_TOKEN - 1);
      tx.sessions()
          .add(
              new SessionTable.Row(
                  PortableToken.hash(code),
                  token,
                  ofThisRun ? run : SessionTable.ANY_RUN,
                  end,
                  caller.expiresAt()));
    });
    return new ConsoleSignInMessages.Invitation(code, end, address);
  }

  public ConsoleSignInMessages.Session begin(String code) {
    String secret = PREFIX + Randoms.id() + Randoms.id();
    return store.write(tx -> {
      SessionTable.Row row =
          tx.sessions()
              .unused(PortableToken.hash(code))
              .filter(found -> holder(tx, found).isPresent())
              .orElseThrow(ConsoleSessions::linkUnusable);
      Instant end = after(SESSION_LIFE, row.limit());
      tx.sessions().begin(row, PortableToken.hash(secret), end);
      return new ConsoleSignInMessages.Session(secret, end);
    });
  }

  /** {@code proof} is the session's secret, or the code that began it. */
  public void end(String proof) {
    store.update(tx -> tx.sessions().delete(PortableToken.hash(proof)));
  }

  /**
   * Empty unless the session and its token are both valid. The returned token expires with the
   * session, so no code or token that the session creates outlives it.
   */
  public Optional<Token> holderOf(String secret) {
    return secret.startsWith(PREFIX)
        ? store.query(tx ->
            tx.sessions().withSecret(PortableToken.hash(secret)).flatMap(row -> holder(tx, row)))
        : Optional.empty();
  }

  private Optional<Token> holder(Tx tx, SessionTable.Row row) {
    if (!clock.instant().isBefore(row.expiresAt())
        || !(row.run().equals(SessionTable.ANY_RUN) || row.run().equals(run))) {
      return Optional.empty();
    }
    return (row.tokenHash().equals(SessionTable.HOME)
            ? Optional.of(Token.HOME)
            : tx.tokens().withHash(row.tokenHash()))
        .map(token ->
            new Token(
                token.name(),
                token.role(),
                token.org(),
                token.createdAt(),
                row.expiresAt(),
                token.modules()));
  }

  private Instant after(Duration life, Instant limit) {
    Instant end = clock.instant().plus(life).truncatedTo(ChronoUnit.SECONDS);
    return end.isAfter(limit) ? limit : end;
  }

  private static ProblemException linkUnusable() {
    return Problem.of(UNAUTHORIZED, "this link has been used, or has expired")
        .withHint("A link works once, for " + CODE_LIFE.toMinutes() + " minutes. Make another:")
        .withFixes("muster console")
        .exception();
  }
}
