package dev.muster.planner.admission;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.muster.compose.render.TemplateEntryKeys;
import dev.muster.model.MapComparisons;
import dev.muster.model.Words;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.source.SettingValues;
import dev.muster.model.source.VariableScope;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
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
  private static final int MOST_FILES = 20;

  /** Finds the files that differ between two bundles. */
  public interface BundleComparer {
    /** Empty if that cannot be told. */
    Optional<SortedMap<String, Kind>> between(String old, String next);
  }

  private final List<Difference> found = new ArrayList<>();

  /** A service as one side has it. */
  private record Service(ServiceSpec spec, DeploymentInputs inputs, ShownWords words) {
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
      BundleComparer bundles) {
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
      diff.files(context.template(old), context.template(next), bundles);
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
      ShownWords words =
          new ShownWords(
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
    hidden(name, "depends_on", was.dependsOn(), spec.dependsOn());
    hidden(name, "restart", was.restart(), spec.restart());
    hidden(name, "update_config", was.update(), spec.update());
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

  private void files(CapturedModuleSource old, CapturedModuleSource next, BundleComparer bundles) {
    SortedMap<String, Kind> files = new TreeMap<>();
    for (String key : next.bundles().keySet()) {
      String folder = TemplateEntryKeys.shownPath(key, next.directory());
      String is = requireNonNull(next.bundles().get(key));
      counterpart(old, key, folder)
          .filter(not(is::equals))
          .ifPresent(was ->
              bundles
                  .between(was, is)
                  .ifPresentOrElse(
                      changes ->
                          changes.forEach((file, kind) ->
                              files.put(
                                  "file "
                                      + (key.contains("-file:")
                                          ? folder
                                          : folder.isEmpty() ? file : folder + "/" + file),
                                  kind)),
                      () ->
                          files.put(
                              "files in " + (folder.isEmpty() ? "." : folder), Kind.CHANGED)));
    }
    files.entrySet().stream()
        .limit(MOST_FILES)
        .forEach(
            file -> found.add(new Difference(null, file.getKey(), file.getValue(), null, null)));
    if (files.size() > MOST_FILES) {
      found.add(
          new Difference(
              null, Words.count(files.size() - MOST_FILES, "more file"), Kind.CHANGED, null, null));
    }
  }

  /** Keys hold absolute paths, which differ between two clones. */
  private static Optional<String> counterpart(CapturedModuleSource old, String key, String folder) {
    List<String> alike =
        old.bundles().keySet().stream()
            .filter(each ->
                each.split(":", 2)[0].equals(key.split(":", 2)[0])
                    && TemplateEntryKeys.shownPath(each, old.directory()).equals(folder))
            .toList();
    return Optional.ofNullable(old.bundles().get(alike.size() == 1 ? alike.getFirst() : key));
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
