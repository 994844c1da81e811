package dev.muster.model.wiring;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.network.Flow;
import dev.muster.model.plan.PortReachability;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one assignment gets from one provider.
 *
 * @param facts those that it reads, with their placeholders unfilled
 * @param offered the names of all the facts that the provider offered
 * @param dial the provider's address; null unless a fact that it reads contains that
 */
public record ProviderLink(
    Provider provider,
    SortedMap<String, String> facts,
    SortedSet<String> offered,
    @Nullable Dial dial,
    @Nullable Credentials credentials) {
  /**
   * The address at which a consumer reaches a provided port.
   *
   * @param host null until the provider's node has reported it, and the port is then 0
   */
  public record Dial(
      String service, int target, PortReachability reach, @Nullable String host, int port) {
    public Flow flow(ModuleId caller, String from, Provider provider) {
      return new Flow(caller, from, provider.module(), provider.node(), service, target, false);
    }
  }

  /** The name and login of a grant. */
  public record Credentials(String name, String user, Bytes password) {}

  /** A fact with its placeholders filled in. An unknown value gets a dummy. */
  public String filled(String fact) {
    String text = fact.equals(Provision.UNREAD) ? "unread" : fact;
    if (dial != null) {
      text =
          text.replace(
                  PerConsumerPlaceholder.HOST.mark(), requireNonNullElse(dial.host(), "192.0.2.1"))
              .replace(
                  PerConsumerPlaceholder.PORT.mark(),
                  Integer.toString(dial.host() == null ? dial.target() : dial.port()));
    }
    if (credentials != null) {
      text =
          text.replace(PerConsumerPlaceholder.NAME.mark(), credentials.name())
              .replace(PerConsumerPlaceholder.USER.mark(), credentials.user())
              .replace(PerConsumerPlaceholder.PASSWORD.mark(), credentials.password().text());
    }
    return text;
  }

  /** Whether a consumer gets the same from both. */
  public boolean isLike(ProviderLink other) {
    return provider.equals(other.provider)
        && facts.equals(other.facts)
        && Objects.equals(dial, other.dial)
        && Objects.equals(credentials, other.credentials);
  }

  /** Adapts this link to an older version of its consumer, which may read other facts. */
  public ProviderLink over(ProviderLink older) {
    if (!provider.equals(older.provider)) {
      return facts.keySet().containsAll(older.facts.keySet()) ? this : older;
    }
    SortedMap<String, String> both = new TreeMap<>(older.facts);
    both.putAll(facts);
    return new ProviderLink(
        provider,
        both,
        offered,
        dial == null ? older.dial : dial,
        credentials == null ? older.credentials : credentials);
  }
}
