package dev.muster.planner.workload;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.BIND_NOT_SHIPPABLE;
import static dev.muster.model.ProblemCode.FILES_NEEDED;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.ShippedBind;
import dev.muster.planner.naming.DerivedResourceNames;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Predicate;

/** Turns a module's relative binds into shipments, for a node that does not have its folder. */
final class BindShipping {

  private final CapturedModuleSource template;
  private final DerivedResourceNames names;
  private final String node;
  private final boolean carried;
  private final SortedMap<String, Mount.Ship> ways;
  private final List<Problem> problems = new ArrayList<>();

  private BindShipping(
      ModuleSpec module,
      CapturedModuleSource template,
      DerivedResourceNames names,
      String node,
      boolean carried) {
    this.template = template;
    this.names = names;
    this.node = node;
    this.ways = ShippedBind.shipModes(module);
    this.carried = carried;
  }

  /**
   * A bind that cannot be shipped is refused only if its service is {@code there}. With {@code
   * carried}, the node gets the folders that are written to by a move or a restore.
   */
  static ModuleSpec to(
      String node,
      ModuleSpec module,
      CapturedModuleSource template,
      DerivedResourceNames names,
      boolean carried,
      Predicate<String> there) {
    BindShipping shipping = new BindShipping(module, template, names, node, carried);
    ModuleSpec shipped =
        module.withBinds((service, bind) -> shipping.ship(service, bind, there.test(service)));
    ProblemException.throwIfAny(shipping.problems);
    return shipped;
  }

  /**
   * The part of the shape that counts for the revision. A seed's later content never reaches a
   * replica, and a restored copy has the same content as the folder had.
   */
  static ReplicaSpec ofRevision(ReplicaSpec shape) {
    return shape.withBinds(bind -> {
      if (bind.isRestored()) {
        return bind.withFiles(null, bind.content(), bind.inode());
      }
      ShippedBind shipment = bind.shipment();
      return shipment != null && shipment.seed() ? bind.from(bind.source(), null) : bind;
    });
  }

  private Mount.Bind ship(String service, Mount.Bind bind, boolean needed) {
    String relative = bind.relative();
    if (relative == null) {
      return bind;
    }
    Mount.Ship way = ways.get(bind.source());
    String file = template.bundles().get(ShippedBind.templateKey(bind.source(), true));
    String bundle =
        file != null ? file : template.bundles().get(ShippedBind.templateKey(bind.source(), false));
    if (carried && (way == null || way == Mount.Ship.ONCE)) {
      return bind.from(names.shipment(relative), ShippedBind.carried(names.shipment(relative)));
    }
    if (way != null && bundle != null) {
      String folder = names.shipment(relative);
      return bind.from(
          folder, new ShippedBind(folder, bundle, file != null, way == Mount.Ship.ONCE));
    }
    Problem problem =
        way == null
            ? Problem.of(
                    BIND_NOT_SHIPPABLE,
                    "%s is written to, and %s is not the machine that has it"
                        .formatted(bind.written(), node))
                .withHint(
                    "In the mount's long form, say `x-muster: {ship: once}` for data to seed once, or"
                        + " `{ship: always}` for configuration. Or mount it read-only, or use a volume.")
            : Problem.of(
                    FILES_NEEDED,
                    node + " needs " + bind.written() + ", which was not stored with the module")
                .withHint(
                    "Run `muster up` on the module's folder, with --on for each of its nodes.");
    if (needed) {
      problems.add(problem.withKey("services." + service + ".volumes"));
    }
    return bind;
  }
}
