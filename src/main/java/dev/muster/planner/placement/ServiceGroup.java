package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.INVALID_PLACEMENT;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.DataMount;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.ShippedBind;
import dev.muster.planner.workload.NameSetMath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Services that are placed as one. Most groups have one service.
 *
 * @param ties what keeps them together
 * @param rules their own, and those of the global services that they need beside them
 */
public record ServiceGroup(
    List<ServiceSpec> services, List<String> ties, List<NodeConstraint> rules) {
  private record Tie(String one, String other, String what) {}

  public static List<ServiceGroup> of(ModuleSpec spec) {
    Map<String, SortedSet<String>> members = new TreeMap<>();
    spec.services().keySet().forEach(name -> members.put(name, new TreeSet<>(List.of(name))));
    List<Tie> ties = tiesOf(spec);
    Predicate<String> global = name -> requireNonNull(spec.services().get(name)).rules().isGlobal();
    for (Tie tie : ties) {
      if (!global.test(tie.one()) && !global.test(tie.other())) {
        SortedSet<String> both =
            NameSetMath.plus(
                requireNonNull(members.get(tie.one())), requireNonNull(members.get(tie.other())));
        both.forEach(name -> members.put(name, both));
      }
    }
    return members.values().stream()
        .distinct()
        .map(names -> {
          List<ServiceSpec> services = names.stream().map(spec.services()::get).toList();
          Stream<ServiceSpec> needed =
              spec.services().values().stream()
                  .filter(other ->
                      other.rules().isGlobal()
                          && services.stream()
                              .anyMatch(each -> each.shape().isTiedTo(other.name())));
          return new ServiceGroup(
              services,
              ties.stream()
                  .filter(tie -> names.contains(tie.one()) && names.contains(tie.other()))
                  .map(Tie::what)
                  .distinct()
                  .toList(),
              Stream.concat(services.stream(), needed)
                  .flatMap(each ->
                      each.rules().constraints().stream()
                          .map(text -> NodeConstraint.parse(text, each.name())))
                  .toList());
        })
        .toList();
  }

  /** What a service mounts of which each node would have a copy of its own. */
  static List<String> singleCopies(ServiceSpec service, ModuleSpec spec) {
    return service.shape().mounts().stream()
        .flatMap(mount ->
            switch (mount) {
              case Mount.Volume volume
                  when volume.source() != null
                      && !requireNonNull(spec.volumes().get(volume.source())).isShared() ->
                  Stream.of("the volume " + volume.source());
              case Mount.Bind bind when isData(bind) && isWritten(bind, spec) ->
                  Stream.of("the folder " + bind.written());
              default -> Stream.<String>empty();
            })
        .toList();
  }

  ServiceSpec first() {
    return services.getFirst();
  }

  List<String> names() {
    return services.stream().map(ServiceSpec::name).toList();
  }

  boolean isGlobal() {
    return first().rules().isGlobal();
  }

  /** Whether all its replicas go to one node. */
  boolean isTied() {
    return services.size() > 1;
  }

  static boolean isData(Mount.Bind bind) {
    return DataMount.holdsData(bind) && bind.content() == null && !bind.isMachineSetting();
  }

  private static boolean isWritten(Mount.Bind bind, ModuleSpec spec) {
    return spec.services().values().stream()
        .flatMap(each -> each.shape().binds().stream())
        .anyMatch(other ->
            !other.readOnly()
                && ShippedBind.shipModes(spec).get(other.source()) != Mount.Ship.ALWAYS
                && (bind.source() + "/").startsWith(other.source() + "/"));
  }

  private static List<Tie> tiesOf(ModuleSpec spec) {
    List<Tie> ties = new ArrayList<>();
    for (ServiceSpec one : spec.services().values()) {
      requireKnownMode(one);
      for (ServiceSpec other : spec.services().values()) {
        if (one.shape().isTiedTo(other.name())) {
          requirePossible(one, other);
          ties.add(
              new Tie(one.name(), other.name(), "a namespace or the volumes of " + other.name()));
        }
        if (!one.name().equals(other.name())) {
          shared(one, other, spec)
              .forEach(what -> ties.add(new Tie(one.name(), other.name(), what)));
        }
      }
    }
    return ties;
  }

  private static Stream<String> shared(ServiceSpec one, ServiceSpec other, ModuleSpec spec) {
    List<String> networks =
        one.shape().networks().keySet().stream()
            .filter(other.shape().networks()::containsKey)
            .toList();
    boolean apart =
        networks.stream()
            .anyMatch(
                key -> requireNonNull(spec.networks().get(key)).spread().mayHaveServedNames());
    List<String> others = singleCopies(other, spec);
    return Stream.concat(
        singleCopies(one, spec).stream()
            .filter(copy -> others.stream().anyMatch(its -> (copy + "/").startsWith(its + "/"))),
        networks.stream().filter(_ -> !apart).map(key -> "the network " + key));
  }

  private static void requireKnownMode(ServiceSpec service) {
    String mode = service.rules().mode();
    if (!mode.matches("replicated|global")) {
      throw Problem.of(
              INVALID_PLACEMENT,
              service.name()
                  + " has the mode "
                  + Words.quoted(mode)
                  + ", which Muster does not know")
          .withHint(
              "Use replicated or global. A service that runs to its end says `x-muster: {job: true}`.")
          .withKey("services." + service.name() + ".deploy.mode")
          .exception();
    }
  }

  private static void requirePossible(ServiceSpec one, ServiceSpec other) {
    if (one.rules().isGlobal() && !other.rules().isGlobal()) {
      throw Problem.of(
              INVALID_PLACEMENT,
              one.name()
                  + " is global, and needs a container of "
                  + other.name()
                  + " beside it, which is not")
          .withHint("Make both global, or neither.")
          .withKey("services." + one.name() + ".deploy.mode")
          .exception();
    }
  }
}
