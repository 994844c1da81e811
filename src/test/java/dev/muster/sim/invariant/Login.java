package dev.muster.sim.invariant;

import dev.muster.sim.rig.Run;
import java.util.Optional;

/** What a replica was given to reach its database with. */
record Login(String user, String password, String database, String node, String host) {
  static Optional<Login> of(Run run) {
    return Optional.ofNullable(run.variable("LOGIN"))
        .map(text -> text.split(":", -1))
        .map(parts -> new Login(parts[0], parts[1], parts[2], parts[3], parts[4]));
  }
}
