package dev.muster.controller.access.callers;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.EXPIRY_SHORTENED;
import static dev.muster.model.ProblemCode.INVALID_EXPIRY;
import static dev.muster.model.ProblemCode.INVALID_ROLE;
import static dev.muster.model.ProblemCode.NO_SUCH_TOKEN;
import static dev.muster.model.ProblemCode.TOKEN_EXISTS;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.GeneralEventFactory;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Suggestions;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.PortableToken;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.trust.Pem;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds, lists, looks up and removes API tokens. Each token has one role. */
public final class ApiTokens {
  private static final Duration LONGEST = Duration.ofDays(3_650);

  private final Store store;
  private final ChangeSignal signal;
  private final ControllerAddresses endpoints;
  private final InstantSource clock;
  private final AuthRateLimiter attempts;

  public ApiTokens(
      Store store, ChangeSignal signal, ControllerAddresses endpoints, InstantSource clock) {
    this.store = store;
    this.signal = signal;
    this.endpoints = endpoints;
    this.clock = clock;
    this.attempts = new AuthRateLimiter(clock);
  }

  public AuthRateLimiter rateLimiter() {
    return attempts;
  }

  /** The mesh CA's certificate, with which other clients can verify the controller. */
  public String authorityCertificate() {
    return Pem.of(endpoints.authority().certificate());
  }

  /** Lists one org's tokens, or all tokens if {@code org} is null. */
  public Token.Listing list(@Nullable String org) {
    return new Token.Listing(store.query(tx -> org == null ? tx.tokens().all() : of(tx, org)));
  }

  /** Empty if the secret is unknown, revoked or expired. */
  public Optional<Token> holderOf(String secret) {
    return store
        .query(tx -> tx.tokens().withHash(PortableToken.hash(secret)))
        .filter(token -> clock.instant().isBefore(token.expiresAt()))
        .or(() -> standbyToken(secret));
  }

  /** Accepts a standby's home token, because a standby forwards its commands to the leader. */
  private Optional<Token> standbyToken(String secret) {
    String hash = PortableToken.hash(secret);
    return endpoints.controllers().isEmpty()
        ? Optional.empty()
        : store.query(tx -> tx.controllers().all()).stream()
            .filter(row -> row.presence().homeTokenHash().equals(hash))
            .findFirst()
            .map(_ -> Token.HOME);
  }

  /**
   * {@code org} is null for a mesh admin's token. A token never outlasts {@code maker}, or an
   * expiring token could renew itself.
   */
  public AccessChangeResult add(
      Token maker, @Nullable String org, String name, MeshAdminRequest.AddToken request) {
    NameValidator.check("token", name);
    if ((org == null) != (request.role() == TokenRole.MESH_ADMIN)) {
      throw Problem.of(INVALID_ROLE, "a mesh admin's token has no org, and every other has one")
          .exception();
    }
    if (request.role() != TokenRole.DEPLOYER && !request.modules().isEmpty()) {
      throw Problem.of(INVALID_ROLE, "only a deployer can be limited to modules").exception();
    }
    Duration life = Duration.ofSeconds(request.expiresSeconds());
    if (!life.isPositive() || life.compareTo(LONGEST) > 0) {
      throw Problem.of(INVALID_EXPIRY, "a token can last from 1s to " + LONGEST.toDays() + "d")
          .exception();
    }
    Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
    boolean shortened = now.plus(life).isAfter(maker.expiresAt());
    Token token =
        new Token(
            name,
            request.role(),
            org,
            now,
            shortened ? maker.expiresAt() : now.plus(life),
            request.modules().stream()
                .map(module -> NameValidator.check("module", module))
                .distinct()
                .sorted()
                .toList());
    PortableToken encoded = endpoints.newToken(PortableToken.Kind.LOGIN, name);
    AccessChangeResult result =
        change(org, name, "added", request.dryRun(), tx -> insert(tx, token, encoded));
    if (shortened) {
      String message = "the token ends at " + token.expiresAt() + ", with the one that made it";
      result = result.withWarnings(List.of(Problem.of(EXPIRY_SHORTENED, message)));
    }
    return request.dryRun() ? result : result.withToken(encoded, token.expiresAt());
  }

  public AccessChangeResult remove(@Nullable String org, String name, boolean dryRun) {
    return change(org, name, "removed", dryRun, tx -> tx.tokens().delete(known(tx, org, name)));
  }

  private static void insert(Tx tx, Token token, PortableToken encoded) {
    Optional<Token> taken = named(of(tx, token.org()), token.name()).findFirst();
    if (taken.isPresent()) {
      throw Problem.of(TOKEN_EXISTS, "there is a token " + token.name() + " already")
          .withHint("Choose another name, or remove that token first:")
          .withFixes(taken.get().removal())
          .exception();
    }
    tx.tokens().add(token, PortableToken.hash(encoded.secret()));
  }

  private static Token known(Tx tx, @Nullable String org, String name) {
    return named(of(tx, org), name).findFirst().orElseThrow(() -> unknown(tx, org, name));
  }

  private static ProblemException unknown(Tx tx, @Nullable String org, String name) {
    List<String> elsewhere =
        org != null ? List.of() : named(tx.tokens().all(), name).map(Token::removal).toList();
    return ProblemException.of(
        elsewhere.isEmpty()
            ? Suggestions.unknown(
                NO_SUCH_TOKEN, name, of(tx, org).stream().map(Token::name).toList())
            : Problem.of(NO_SUCH_TOKEN, "no mesh admin's token is called " + name)
                .withHint("An org has one of that name:")
                .withFixes(elsewhere));
  }

  private AccessChangeResult change(
      @Nullable String org, String name, String done, boolean dryRun, Consumer<Tx> work) {
    Function<Tx, AccessChangeResult> whole =
        tx -> {
          work.accept(tx);
          String message = "token " + name + " was " + done;
          tx.events().add(GeneralEventFactory.info(org, "token." + done, message, clock.instant()));
          return AccessChangeResult.of(dryRun ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, name);
        };
    AccessChangeResult result = dryRun ? store.read(whole) : store.write(whole);
    signal.changed();
    return result;
  }

  private static List<Token> of(Tx tx, @Nullable String org) {
    String known = org == null ? null : StoredModuleFinder.knownOrg(tx, org);
    return tx.tokens().all().stream().filter(token -> Objects.equals(token.org(), known)).toList();
  }

  private static Stream<Token> named(List<Token> tokens, String name) {
    return tokens.stream().filter(token -> token.name().equals(name));
  }
}
