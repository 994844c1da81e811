package dev.muster.model.plan;

import static java.util.function.Predicate.not;

import dev.muster.model.ResourceOwner;
import dev.muster.model.spec.ShippedBind;
import java.util.SortedMap;
import java.util.stream.Stream;

/** All that one module is to run on one node. */
public record ModuleWorkload(ResourceOwner owner, SortedMap<String, ServicePlan> services) {
  /** The bundles that its replicas are made from. */
  public Stream<String> bundles() {
    return services.values().stream()
        .map(ServicePlan::shape)
        .flatMap(shape ->
            Stream.concat(
                Stream.ofNullable(shape.files()),
                shape.binds().stream()
                    .flatMap(bind -> Stream.ofNullable(bind.shipment()))
                    .map(ShippedBind::bundle)
                    .filter(not(String::isEmpty))));
  }

  public Stream<ResolvedImage> images() {
    return services.values().stream().flatMap(service -> Stream.ofNullable(service.image()));
  }
}
