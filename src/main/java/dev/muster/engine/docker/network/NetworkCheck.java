package dev.muster.engine.docker.network;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.MISSING_NETWORK;
import static dev.muster.model.ProblemCode.SUBNET_TAKEN;

import dev.muster.engine.docker.identity.Labels;
import dev.muster.engine.docker.wire.Network;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.Subnet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds why an owner cannot have a network, given all of the engine's networks. */
record NetworkCheck(ResourceOwner owner, List<Network> existing) {
  Optional<Network> named(String name) {
    return existing.stream().filter(network -> network.name().equals(name)).findFirst();
  }

  Optional<Problem> obstacle(WantedNetwork wanted) {
    Optional<Network> found = named(wanted.name());
    Optional<Problem> problem;
    if (wanted.spec().external()) {
      problem = found.isPresent() ? Optional.empty() : Optional.of(missing(wanted.name()));
    } else {
      problem = found.isPresent() ? unfit(wanted, found.get()) : overlap(wanted);
    }
    return problem.map(it -> it.withKey(wanted.composeKey()));
  }

  static Stream<Subnet> subnets(Network network) {
    return network.ipam().config().stream().flatMap(pool -> Subnet.parse(pool.subnet()).stream());
  }

  private static Problem missing(String name) {
    return Problem.of(MISSING_NETWORK, "the external network " + name + " does not exist")
        .withHint("Make it with `docker network create " + name + "`, or drop `external`.");
  }

  private Optional<Problem> unfit(WantedNetwork wanted, Network found) {
    if (found.id().equals(wanted.adoptedId())) {
      return Optional.empty();
    }
    if (!Labels.belongTo(found.labels(), owner)) {
      return Optional.of(
          Labels.foreign("network", found.name(), found.labels(), owner)
              .withHint(
                  wanted.spec().explicitName() == null
                      ? "It was left as it is. Remove it if it is not needed, or give this module another name."
                      : "To use it as it is, write `external: true`. Otherwise choose another name."));
    }
    if (!wanted.definition().equals(found.labels().get(Labels.DEFINITION))) {
      return Optional.of(
          needsRemaking(
              NETWORK_CHANGED,
              "the definition of the network "
                  + wanted.key()
                  + " has changed, and Docker cannot change a network"));
    }
    long capacity =
        subnets(found)
            .map(subnet -> found.labels().containsKey(Labels.NAMED) ? subnet.lowerHalf() : subnet)
            .mapToLong(Subnet::capacity)
            .sum();
    if (wanted.needsSubnet() && capacity < wanted.replicas()) {
      return Optional.of(
          needsRemaking(
              NETWORK_FULL,
              "the network %s has %d addresses, too few for %d replicas"
                  .formatted(wanted.key(), capacity, wanted.replicas())));
    }
    return Optional.empty();
  }

  private Optional<Problem> overlap(WantedNetwork wanted) {
    for (Subnet subnet : wanted.ownSubnets()) {
      for (Network other : existing) {
        if (subnets(other).anyMatch(subnet::overlaps)) {
          String message = "the subnet " + subnet + " overlaps that of the network " + other.name();
          return Optional.of(
              Labels.belongTo(other.labels(), owner)
                  ? needsRemaking(SUBNET_TAKEN, message)
                  : Problem.of(SUBNET_TAKEN, message)
                      .withHint("Choose another subnet, or leave it out to be given a free one."));
        }
      }
    }
    return Optional.empty();
  }

  private Problem needsRemaking(ProblemCode code, String message) {
    return Problem.of(code, message)
        .withHint(
            "Run `%s`, which keeps the data, and then `up` again to recreate the network."
                .formatted(owner.module().command("down")));
  }
}
