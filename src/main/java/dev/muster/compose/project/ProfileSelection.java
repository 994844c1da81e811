package dev.muster.compose.project;

import dev.muster.compose.schema.ComposeFileSchema;
import dev.muster.compose.schema.ServiceForm;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.Scalar;
import dev.muster.compose.tree.Sequence;
import dev.muster.compose.tree.SourceOrigin;
import dev.muster.compose.tree.YamlNode;
import dev.muster.model.source.CapturedModuleSource;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Picks the services of the active profiles, the scheduled jobs, and what they use. */
final class ProfileSelection {
  private ProfileSelection() {}

  static Mapping services(Mapping all, List<String> profiles) {
    return all.filter(service -> {
      List<String> own = service.value().asMapping().strings("profiles");
      // As in Compose, choosing no profile chooses the one with an empty name.
      return own.isEmpty()
          || Project.isScheduled(service.value().asMapping())
          || (profiles.isEmpty() && own.contains(""))
          || profiles.contains("*")
          || profiles.contains(CapturedModuleSource.profileOf(service.key()))
          || own.stream().anyMatch(profiles::contains);
    });
  }

  /** Adds the default network, and the dependencies and values that other keys imply. */
  static Mapping withImplied(Mapping service) {
    Mapping.Builder complete = service.edit();
    SourceOrigin origin = service.origin();
    if (service.mapping("networks").isEmpty()
        && !service.has("network_mode")
        && !service.has("provider")) {
      complete.put("networks", Mapping.empty(origin).with("default", Scalar.nothing(origin)));
    }
    Mapping.Builder dependencies = service.mapping("depends_on").edit();
    for (ServiceResourceReference reference : ServiceResourceReference.implied(service)) {
      if (dependencies.field(reference.name()) == null) {
        dependencies.put(
            reference.name(),
            ServiceForm.started(reference.node().origin())
                .edit()
                .put("restart", !reference.key().equals("volumes_from"))
                .build());
      }
    }
    Mapping all = dependencies.build();
    if (!all.isEmpty()) {
      complete.put("depends_on", all);
    }
    if (service.has("scale")
        && service.has("deploy")
        && !service.mapping("deploy").has("replicas")) {
      complete.put("deploy", service.mapping("deploy").with("replicas", service.get("scale")));
    }
    if (service.has("pre_start") && service.has("image")) {
      complete.put(
          "pre_start",
          new Sequence(
              service.mappings("pre_start").stream()
                  .<YamlNode>map(
                      hook -> hook.edit().putIfAbsent("image", service.string("image")).build())
                  .toList(),
              origin));
    }
    return complete.build();
  }

  static Mapping withUsedResources(Mapping written, Mapping services) {
    Set<String> used = new TreeSet<>();
    for (Mapping.Field service : services.fields()) {
      ServiceResourceReference.of(service.value().asMapping())
          .forEach(reference -> used.add(reference.section() + "." + reference.name()));
    }
    Mapping.Builder project = written.edit().put("services", services);
    for (String section :
        ComposeFileSchema.SECTIONS.subList(1, ComposeFileSchema.SECTIONS.size())) {
      Mapping defined = written.mapping(section);
      if (section.equals("networks") && defined.field("default") == null) {
        defined = defined.with("default", Mapping.empty(SourceOrigin.NOWHERE));
      }
      project.put(
          section, defined.filter(resource -> used.contains(section + "." + resource.key())));
    }
    return project.build();
  }
}
