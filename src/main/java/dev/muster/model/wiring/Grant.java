package dev.muster.model.wiring;

import dev.muster.model.Bytes;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a provider makes for one consumer: a database, say, and the logins to it.
 *
 * @param installation the consumer's
 * @param logins the last is the current one; an earlier one is being retired
 * @param madeIn the provider's installation that has its data; null while none has
 * @param nodes the consumer's nodes that must not move to another provider without consent
 * @param purge whether its data is to be dropped
 * @param formerNodes those that its data has moved from, which the consumer's links may still name
 */
@GenerateWithMethods
public record Grant(
    ModuleId consumer,
    String installation,
    String provision,
    Provider provider,
    String name,
    List<Login> logins,
    @Nullable String madeIn,
    SortedSet<String> nodes,
    boolean purge,
    @Nullable Work work,
    SortedSet<String> formerNodes)
    implements GrantBuilder.With {
  /**
   * One login.
   *
   * @param madeAt identifies the provider's replica as it was when it last created the login
   */
  public record Login(String user, Bytes password, State state, String madeAt) {
    public static Login unmade(String user, Bytes password) {
      return new Login(user, password, State.UNMADE, "");
    }

    public Login in(State next, String at) {
      return new Login(user, password, next, at);
    }

    public boolean mayExist() {
      return state == State.TRIED || state == State.OPEN;
    }
  }

  /** The state of a login at the provider. */
  public enum State {
    UNMADE,
    /** A command for it was started, and has not been seen to succeed. */
    TRIED,
    OPEN,
    REVOKED
  }

  /** The provider's commands. */
  public enum Action {
    GRANT,
    REVOKE,
    PURGE
  }

  /**
   * The command that is running, or that last failed.
   *
   * @param task null once it has ended
   * @param deployment the consumer's latest deployment when the command began
   * @param tries how often in a row it has been started
   */
  public record Work(
      Action action,
      String user,
      @Nullable String task,
      int deployment,
      int tries,
      @Nullable Problem failure) {}

  public Login current() {
    return logins.getLast();
  }

  public Optional<Login> login(String user) {
    return logins.stream().filter(login -> login.user().equals(user)).findFirst();
  }

  public Optional<Problem> failure() {
    return Optional.ofNullable(work).map(Work::failure);
  }

  public boolean isSameAs(Grant other) {
    return name.equals(other.name) && provider.equals(other.provider);
  }

  public Grant withLogins(List<Login> next, @Nullable String nowIn) {
    return withLogins(next).withMadeIn(nowIn);
  }

  public Grant with(Login changed) {
    return withLogins(
        logins.stream()
            .map(login -> login.user().equals(changed.user()) ? changed : login)
            .toList());
  }

  /** Keeps the logins, but forgets which replica created them, so they are created again. */
  public Grant toBeMadeAgain() {
    return withLogins(logins.stream().map(login -> login.in(login.state(), "")).toList());
  }

  /** Once its data is at this provider. */
  public Grant movedTo(Provider next) {
    if (next.equals(provider)) {
      return this;
    }
    SortedSet<String> left = new TreeSet<>(formerNodes);
    left.add(provider.node());
    return toBeMadeAgain().with().provider(next).formerNodes(left).work(null).build();
  }

  public Grant toBePurged() {
    return withNodes(new TreeSet<>()).withPurge(true);
  }
}
