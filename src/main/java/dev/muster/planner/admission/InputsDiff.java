package dev.muster.planner.admission;

import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.render.TemplateEntryKeys;
import dev.muster.model.MapComparisons;
import dev.muster.model.Words;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.source.SettingValues;
import dev.muster.model.source.VariableScope;
import dev.muster.model.spec.Build;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.SecretSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.view.DeploymentDetail.Difference;
import dev.muster.model.view.DeploymentDetail.Kind;
import dev.muster.model.wiring.AssignmentWiring;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.planner.workload.CanonicalForm;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.NameSetMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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
 * The difference between two of a module's inputs, for plans and its history. Variables' values are
 * never given.
 */
public final class InputsDiff {
  private final List<Difference> found = new ArrayList<>();

  /** A service as one side has it. */
  private record Service(ServiceSpec spec, DeploymentInputs inputs, CommandRedactor words) {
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

    SortedMap<String, String> mounts() {
      SortedMap<String, String> mounts = new TreeMap<>();
      for (Mount mount : spec.shape().mounts()) {
        String source =
            switch (mount) {
              case Mount.Bind bind -> bind.written();
              case Mount.Volume volume ->
                  requireNonNullElse(volume.source(), "an anonymous volume");
              default -> "tmpfs";
            };
        mounts.put(mount.target(), source + (mount.readOnly() ? " (read-only)" : ""));
      }
      return mounts;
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
      ModulePlanningContext context,
      DeploymentInputs old,
      DeploymentInputs next,
      FileDifferences.BundleComparer bundles) {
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
      diff.secrets(before.secrets(), after.secrets());
      diff.wiring(context, old, next, common);
      diff.found.addAll(FileDifferences.of(context.template(old), context.template(next), bundles));
      diff.binds(old, next, context.template(next).directory());
    }
    SortedMap<String, Service> were = services(context, before, old, common);
    SortedMap<String, Service> are = services(context, after, next, common);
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
      ModulePlanningContext context,
      @Nullable ModuleSpec spec,
      DeploymentInputs inputs,
      Optional<String> common) {
    SortedMap<String, Service> services = new TreeMap<>();
    if (spec != null) {
      String node = common.orElse(inputs.placement().firstNode());
      VariableScope scope = context.renderer().scope(inputs, node);
      CapturedModuleSource template = context.template(inputs);
      CommandRedactor words =
          new CommandRedactor(
              Stream.of(
                      template.variables().values().stream(),
                      scope.chosen().values().stream(),
                      context.renderer().settings(inputs, node).values().stream(),
                      scope.late().entrySet().stream()
                          .filter(each -> !each.getKey().startsWith("MUSTER_"))
                          .map(Map.Entry::getValue),
                      template.files().entrySet().stream()
                          .filter(file -> TemplateEntryKeys.isVariable(file.getKey()))
                          .map(file -> file.getValue().text()))
                  .flatMap(values -> values));
      spec.services()
          .forEach((name, service) -> services.put(name, new Service(service, inputs, words)));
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
    masked(name, "command", old, next, ReplicaSpec::command);
    masked(name, "entrypoint", old, next, ReplicaSpec::entrypoint);
    each(name, "mount ", old.mounts(), next.mounts(), source -> source);
    hiddenEach(name, "environment ", was.shape().environment(), spec.shape().environment());
    RevisionDiff.between(was.shape(), spec.shape()).stream()
        .filter(key ->
            !key.matches("ports|files|command|entrypoint|environment \\(.*")
                && !(key.equals("volumes") && !old.mounts().equals(next.mounts())))
        .forEach(key -> found.add(new Difference(name, key, Kind.CHANGED, null, null)));
    source(name, was.image(), spec.image());
    hidden(name, "schedule", was.schedule(), spec.schedule());
    hidden(name, "backup", was.backup(), spec.backup());
    hidden(name, "placement", was.placement(), spec.placement());
    hidden(name, "reservations", was.reserved(), spec.reserved());
    hidden(name, "depends_on", was.dependsOn(), spec.dependsOn());
    hidden(name, "restart", was.restart(), spec.restart());
    hidden(name, "update_config", was.update(), spec.update());
  }

  private void source(String name, @Nullable ImageSource old, @Nullable ImageSource next) {
    if (old != null && next != null) {
      hidden(name, "build", withoutFiles(old.build()), withoutFiles(next.build()));
      shown(name, "platform", old.platform(), next.platform());
      hidden(
          name,
          "pull_policy",
          Arrays.asList(old.pull(), old.refreshAfter()),
          Arrays.asList(next.pull(), next.refreshAfter()));
    }
  }

  /** The files of a context are named one by one. */
  private static @Nullable SortedMap<String, Object> withoutFiles(@Nullable Build build) {
    if (build == null) {
      return null;
    }
    SortedMap<String, Object> fields = new TreeMap<>(CanonicalForm.fields(build));
    fields.remove("context");
    return fields;
  }

  private void wiring(
      ModulePlanningContext context,
      DeploymentInputs old,
      DeploymentInputs next,
      Optional<String> common) {
    DeclaredWiringAndSettings declared = context.template(old).declared();
    DeclaredWiringAndSettings declares = context.template(next).declared();
    AssignmentWiring was =
        context.renderer().terms(old, common.orElse(old.placement().firstNode()));
    AssignmentWiring is =
        context.renderer().terms(next, common.orElse(next.placement().firstNode()));
    hiddenEach(null, "requires ", declared.requires(), declares.requires());
    hiddenEach(null, "values for ", was.with(), is.with());
    hiddenEach(null, "provides ", was.provides(), is.provides());
    hiddenEach(null, "seat ", declared.seats(), declares.seats());
  }

  /** A secret that comes or goes is named with its version, and a service with its secrets. */
  private void secrets(SortedMap<String, SecretSpec> old, SortedMap<String, SecretSpec> next) {
    old.forEach((key, was) -> {
      SecretSpec is = next.getOrDefault(key, was);
      hidden(
          null,
          "source of secret " + key,
          Arrays.asList(was.external(), was.source()),
          Arrays.asList(is.external(), is.source()));
      hidden(null, "rotate of secret " + key, was.rotate(), is.rotate());
      was.onChange()
          .forEach((service, policy) ->
              hidden(
                  service,
                  "on_change of secret " + key,
                  policy,
                  is.onChange().getOrDefault(service, policy)));
    });
  }

  /** On the node that has the folder, a bind's files are in no bundle. */
  private void binds(DeploymentInputs old, DeploymentInputs next, String directory) {
    old.binds()
        .inFolder()
        .forEach((source, was) -> {
          String path =
              source.startsWith(directory + "/")
                  ? source.substring(directory.length() + 1)
                  : source;
          if (found.stream()
              .noneMatch(each ->
                  (each.subject() + "/").startsWith("file " + path + "/")
                      || each.subject().equals("files in " + path))) {
            hidden(
                null, "content of " + path, was, next.binds().inFolder().getOrDefault(source, was));
          }
        });
  }

  private void masked(
      String name,
      String subject,
      Service old,
      Service next,
      Function<ReplicaSpec, @Nullable List<String>> field) {
    List<String> was = field.apply(old.spec().shape());
    List<String> is = field.apply(next.spec().shape());
    if (!Objects.equals(was, is)) {
      found.add(
          new Difference(name, subject, kind(was, is), old.words().of(was), next.words().of(is)));
    }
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
