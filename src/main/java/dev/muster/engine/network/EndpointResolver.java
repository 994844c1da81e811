package dev.muster.engine.network;

import dev.muster.model.network.Subnet;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks up nodes' names in the background, so that a slow resolver delays no rule. */
final class EndpointResolver {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointResolver.class);

  private final Map<String, InetAddress> known = new ConcurrentHashMap<>();
  private final Set<String> underWay = ConcurrentHashMap.newKeySet();
  private final Runnable onChange;

  EndpointResolver(Runnable onChange) {
    this.onChange = onChange;
  }

  /** The last answer. A name is looked up again, for as long as the JVM's cache lets it. */
  Optional<InetAddress> of(@Nullable String host) {
    if (host == null) {
      return Optional.empty();
    }
    if (Subnet.isAddress(host)) {
      return Optional.of(InetAddress.ofLiteral(host));
    }
    if (underWay.add(host)) {
      Thread.startVirtualThread(() -> lookUp(host));
    }
    return Optional.ofNullable(known.get(host));
  }

  private void lookUp(String host) {
    try {
      InetAddress address = InetAddress.getByName(host);
      if (!address.equals(known.put(host, address))) {
        onChange.run();
      }
    } catch (UnknownHostException e) {
      LOG.debug("cannot look up {}", host);
    } finally {
      underWay.remove(host);
    }
  }
}
