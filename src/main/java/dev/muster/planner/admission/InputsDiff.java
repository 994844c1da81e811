package dev.muster.planner.admission;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.MapComparisons;
import dev.muster.model.Words;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.source.SettingValues;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.view.DeploymentDetail.Difference;
import dev.muster.model.view.DeploymentDetail.Kind;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.NameSetMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The difference between two of a module's inputs, for its history. Only images, ports, counts,
 * names and version numbers are given as values.
 */
public final class InputsDiff {
  private final List<Difference> found = new ArrayList<>();

  /** A service as one side has it. */
  private record Service(ServiceSpec spec, DeploymentInputs inputs) {
    String image() {
      ImageSource source = spec.image();
      return source == null
          ? "host process"
          : requireNonNullElse(source.reference(), "built image");
    }

    @Nullable String digest() {
      ResolvedImage image = inputs.images().byService().get(spec.name());
      return image == null ? null : image.id().replaceFirst("^(sha256:\\p{XDigit}{12}).*", "$1");
    }

    int replicas() {
      return inputs
          .controls()
          .scale()
          .getOrDefault(spec.name(), requireNonNullElse(spec.replicas(), 1));
    }

    String state() {
      return inputs.controls().isStopped(spec.name()) ? "stopped" : "running";
    }

    @Nullable String ports() {
      List<Port> ports = spec.shape().ports();
      return ports.isEmpty()
          ? null
          : ports.stream().map(Service::words).collect(Collectors.joining(", "));
    }

    private static String words(Port port) {
      return Stream.of(port.hostIp(), port.published(), port.target() + "/" + port.protocol())
              .filter(Objects::nonNull)
              .collect(Collectors.joining(":"))
          + (port.appProtocol() == null ? "" : " (" + port.appProtocol() + ")");
    }
  }

  private InputsDiff() {}

  /** Services are compared on one node, if possible one that both inputs have. */
  public static List<Difference> of(
      ModulePlanningContext context, DeploymentInputs old, DeploymentInputs next) {
    InputsDiff diff = new InputsDiff();
    diff.shown(
        null,
        "version",
        old.version() == 0 ? null : old.version(),
        next.version() == 0 ? null : next.version());
    diff.nodes(old, next);
    diff.hiddenEach(null, "setting ", settings(old.settings()), settings(next.settings()));
    diff.hiddenEach(null, "mesh value ", old.wired().mesh(), next.wired().mesh());
    diff.each(
        null, "secret ", old.secrets(), next.secrets(), secret -> "version " + secret.number());
    Optional<String> common =
        next.placement().nodes().stream().filter(old.placement().nodes()::contains).findFirst();
    common.ifPresent(node ->
        diff.each(
            null,
            "provider of ",
            old.wired().on(node),
            next.wired().on(node),
            link -> link.provider().seenFrom(context.module().org())));
    ModuleSpec before = spec(context, old, common);
    ModuleSpec after = spec(context, next, common);
    if (before != null && after != null) {
      diff.hiddenEach(null, "network ", before.networks(), after.networks());
      diff.hiddenEach(null, "volume ", before.volumes(), after.volumes());
      diff.hiddenEach(null, "config ", before.configs(), after.configs());
      diff.hidden(
          null,
          "files sent along",
          context.template(old).bundles(),
          context.template(next).bundles());
    }
    SortedMap<String, Service> were = services(before, old);
    SortedMap<String, Service> are = services(after, next);
    NameSetMath.plus(were.keySet(), are.keySet())
        .forEach(name -> diff.service(name, were.get(name), are.get(name)));
    return List.copyOf(diff.found);
  }

  private static @Nullable ModuleSpec spec(
      ModulePlanningContext context, DeploymentInputs inputs, Optional<String> common) {
    return inputs.placement().isNowhere()
        ? null
        : context.renderer().spec(inputs, common.orElse(inputs.placement().firstNode()));
  }

  private static SortedMap<String, Service> services(
      @Nullable ModuleSpec spec, DeploymentInputs inputs) {
    SortedMap<String, Service> services = new TreeMap<>();
    if (spec != null) {
      spec.services().forEach((name, service) -> services.put(name, new Service(service, inputs)));
    }
    return services;
  }

  private void nodes(DeploymentInputs old, DeploymentInputs next) {
    SortedSet<String> left = NameSetMath.minus(old.placement().nodes(), next.placement().nodes());
    SortedSet<String> joined = NameSetMath.minus(next.placement().nodes(), old.placement().nodes());
    shown(null, "nodes", left.isEmpty() ? null : Words.some(left), null);
    shown(null, "nodes", null, joined.isEmpty() ? null : Words.some(joined));
    each(
        null,
        "replicas of ",
        replicas(old),
        replicas(next),
        counts ->
            Words.some(
                counts.entrySet().stream()
                    .map(each -> each.getValue() + " on " + each.getKey())
                    .toList()));
  }

  private static SortedMap<String, SortedMap<String, Integer>> replicas(DeploymentInputs inputs) {
    Layout layout = inputs.layout();
    return layout == null || inputs.placement().isNowhere()
        ? Collections.emptySortedMap()
        : layout.replicas();
  }

  private static SortedMap<String, String> settings(SettingValues settings) {
    SortedMap<String, String> values = new TreeMap<>();
    settings.recorded().forEach((name, recorded) -> values.put(name, recorded.text()));
    values.putAll(settings.chosen());
    settings
        .byNode()
        .forEach(
            (node, own) -> own.forEach((name, value) -> values.put(name + " on " + node, value)));
    return values;
  }

  private void service(String name, @Nullable Service old, @Nullable Service next) {
    if (old == null || next == null) {
      shown(name, "service", old == null ? null : old.image(), next == null ? null : next.image());
      return;
    }
    boolean sameName = old.image().equals(next.image());
    if (!sameName || (old.digest() != null && next.digest() != null)) {
      shown(
          name,
          "image",
          sameName ? old.digest() : old.image(),
          sameName ? next.digest() : next.image());
    }
    shown(name, "replicas", old.replicas(), next.replicas());
    shown(name, "state", old.state(), next.state());
    shown(name, "ports", old.ports(), next.ports());
    ServiceSpec was = old.spec();
    ServiceSpec spec = next.spec();
    hiddenEach(name, "environment ", was.shape().environment(), spec.shape().environment());
    RevisionDiff.between(was.shape(), spec.shape()).stream()
        .filter(key -> !key.matches("ports|files|environment \\(.*"))
        .forEach(key -> found.add(new Difference(name, key, Kind.CHANGED, null, null)));
    hidden(name, "depends_on", was.dependsOn(), spec.dependsOn());
    hidden(name, "restart", was.restart(), spec.restart());
    hidden(name, "update_config", was.update(), spec.update());
  }

  private <V> void each(
      @Nullable String service,
      String prefix,
      SortedMap<String, V> old,
      SortedMap<String, V> next,
      Function<V, String> words) {
    for (String key : NameSetMath.plus(old.keySet(), next.keySet())) {
      shown(
          service,
          prefix + key,
          Optional.ofNullable(old.get(key)).map(words).orElse(null),
          Optional.ofNullable(next.get(key)).map(words).orElse(null));
    }
  }

  private void shown(
      @Nullable String service, String subject, @Nullable Object old, @Nullable Object next) {
    if (!Objects.equals(old, next)) {
      found.add(
          new Difference(
              service,
              subject,
              kind(old, next),
              Objects.toString(old, null),
              Objects.toString(next, null)));
    }
  }

  private <V> void hiddenEach(
      @Nullable String service,
      String prefix,
      SortedMap<String, V> old,
      SortedMap<String, V> next) {
    MapComparisons.differingKeys(old, next)
        .forEach(key -> hidden(service, prefix + key, old.get(key), next.get(key)));
  }

  private void hidden(
      @Nullable String service, String subject, @Nullable Object old, @Nullable Object next) {
    if (!Objects.equals(old, next)) {
      found.add(new Difference(service, subject, kind(old, next), null, null));
    }
  }

  private static Kind kind(@Nullable Object old, @Nullable Object next) {
    return old == null ? Kind.ADDED : next == null ? Kind.REMOVED : Kind.CHANGED;
  }
}
