package dev.muster.sim.invariant;

import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.UpRequest;
import dev.muster.sim.operator.Kind;
import dev.muster.sim.rig.Ask;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * No stateful assignment moves by itself. One that was placed by name starts only where it was
 * sent. One that Muster placed starts on one more node only for each time that the operator has
 * agreed to leave its data.
 */
public final class StatefulStaysPut implements Witness {
  private final Rig rig;
  private final Map<ModuleId, Set<String>> named = new HashMap<>();
  private final Map<String, Set<String>> ranOn = new HashMap<>();
  private final Map<ModuleId, Integer> agreements = new HashMap<>();

  public StatefulStaysPut(Rig rig) {
    this.rig = rig;
  }

  @Override
  public void asked(Ask ask) {
    Set<String> nodes = named.computeIfAbsent(ask.module(), _ -> new HashSet<>());
    if (ask.request() instanceof UpRequest up) {
      nodes.addAll(up.on());
    } else if (ask.request() instanceof ModuleOperation.Assign(String node)) {
      nodes.add(node);
    }
    if (ask.request() instanceof DataDocuments.MoveData move) {
      nodes.add(move.to());
    } else if (ask.request() instanceof DataDocuments.RestoreData restore) {
      nodes.addAll(restore.to() == null ? List.of() : List.of(restore.to()));
    }
    if (ask.consent().leaveData()) {
      agreements.merge(ask.module(), 1, Integer::sum);
    }
  }

  @Override
  public void started(Run run) {
    ResourceOwner owner = run.owner();
    if (!run.launch.service().mountsData() || named.get(owner.module()).contains(owner.node())) {
      return;
    }
    Set<String> nodes = ranOn.computeIfAbsent(owner.installation(), _ -> new TreeSet<>());
    nodes.add(owner.node());
    if (!List.of(Kind.QUEUE.id(), Kind.SHOP.id()).contains(owner.module())
        || nodes.size() > 1 + agreements.getOrDefault(owner.module(), 0)) {
      throw new Violation(
          "stateful stays put", run + " was started where nobody sent it, and has run on " + nodes);
    }
    rig.trace.count("checked a stateful start");
  }
}
