package dev.muster.store.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The API's tokens. Only the hash of a secret is stored. */
public record TokenTable(Sql sql) {
  private static final String SELECT =
      "SELECT name, role, org, created_at, expires_at, modules FROM tokens";

  public List<Token> all() {
    return sql.list(TokenTable::read, SELECT + " ORDER BY org, name");
  }

  public Optional<Token> withHash(String hash) {
    return sql.first(TokenTable::read, SELECT + " WHERE hash = ?", hash);
  }

  public void add(Token token, String hash) {
    sql.run(
        "INSERT INTO tokens (org, name, role, hash, created_at, expires_at, modules) VALUES (?, ?, ?, ?, ?, ?, ?)",
        requireNonNullElse(token.org(), ""),
        token.name(),
        token.role().name(),
        hash,
        token.createdAt().getEpochSecond(),
        token.expiresAt().getEpochSecond(),
        String.join(" ", token.modules()));
  }

  public void delete(Token token) {
    sql.run(
        "DELETE FROM tokens WHERE org = ? AND name = ?",
        requireNonNullElse(token.org(), ""),
        token.name());
  }

  public void deleteExpiredBefore(Instant time) {
    sql.run("DELETE FROM tokens WHERE expires_at < ?", time.getEpochSecond());
  }

  private static Token read(ResultSet row) throws SQLException {
    return new Token(
        row.getString(1),
        TokenRole.valueOf(row.getString(2)),
        row.getString(3).isEmpty() ? null : row.getString(3),
        Instant.ofEpochSecond(row.getLong(4)),
        Instant.ofEpochSecond(row.getLong(5)),
        Stream.of(row.getString(6).split(" ", -1)).filter(not(String::isEmpty)).toList());
  }
}
