package dev.muster.home;

import dev.muster.model.access.HostPort;
import dev.muster.model.access.PortableToken;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The controller on another machine that a home's commands go to.
 *
 * @param org the token's org; null for a mesh admin
 * @param others the mesh's other controllers, as the last response listed them
 */
public record LoginFile(
    HostPort controller,
    String fingerprint,
    String secret,
    @Nullable String org,
    List<HostPort> others) {
  public static Optional<LoginFile> of(Home home) {
    return Home.read(home.loginFile(), LoginFile.class);
  }

  public static LoginFile of(PortableToken token, @Nullable String org) {
    return new LoginFile(token.controller(), token.fingerprint(), token.secret(), org, List.of());
  }

  /** In the order in which they are tried. */
  public List<HostPort> controllers() {
    return Stream.concat(Stream.of(controller), others.stream()).toList();
  }

  public LoginFile at(List<HostPort> all) {
    return new LoginFile(
        all.getFirst(), fingerprint, secret, org, List.copyOf(all.subList(1, all.size())));
  }
}
