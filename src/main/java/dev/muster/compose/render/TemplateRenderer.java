package dev.muster.compose.render;

import dev.muster.compose.project.ModuleVariableResolver;
import dev.muster.compose.project.Project;
import dev.muster.compose.project.ProjectReader;
import dev.muster.compose.schema.ExtensionForms;
import dev.muster.compose.tree.Diagnostics;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.Mapping.Field;
import dev.muster.model.FilePosition;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.source.VariableScope;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.wiring.AssignmentWiring;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Renders a module's spec from its stored template, without access to the user's files. */
public final class TemplateRenderer {
  private static final int PLACE_DEPTH = 3;

  private TemplateRenderer() {}

  /** Renders as for a first install, with stand-ins for the variables that {@code late} lacks. */
  public static RenderedModule render(
      CapturedModuleSource template, SortedMap<String, String> late) {
    return render(template, VariableScope.draft(template.declared(), late));
  }

  public static RenderedModule render(CapturedModuleSource template, VariableScope scope) {
    Diagnostics diagnostics = new Diagnostics();
    if (scope.draft()) {
      diagnostics.ignoreStandInErrors();
    }
    CapturedModuleFileSource captured = new CapturedModuleFileSource(template);
    ModuleVariableResolver variables =
        new ModuleVariableResolver(
            scope,
            template.declared(),
            template.variables()::get,
            name -> template.notes().get(TemplateEntryKeys.setting(name)),
            diagnostics);
    Project project =
        new ProjectReader(template.directory(), captured, diagnostics)
            .read(template.name(), template.composeFiles(), template.profiles(), variables);
    ModuleSpec spec = OneShotDetector.in(ModuleConverter.of(project, captured, captured), project);
    AssignmentWiring terms = ProvisionConverter.of(project);
    SortedMap<String, String> settings = variables.settings(project.root(), project.written());
    diagnostics.throwIfAny();
    SortedMap<String, FilePosition> places = new TreeMap<>();
    locate(project.written(), "", 1, places);
    boolean copy = template.copyOf() != null;
    return new RenderedModule(
        copy ? StagingCopy.of(spec) : spec,
        copy ? AssignmentWiring.NONE : terms,
        settings,
        diagnostics.warnings(),
        Collections.unmodifiableSortedMap(places),
        project.written().mapping("services").keys().stream()
            .filter(name -> !spec.services().containsKey(name))
            .toList());
  }

  private static void locate(
      Mapping mapping, String prefix, int depth, Map<String, FilePosition> places) {
    for (Field field : mapping.fields()) {
      places.put(prefix + field.key(), field.origin().place());
      if (depth < PLACE_DEPTH
          && (!field.key().startsWith("x-")
              || (depth == 1 && field.key().equals(ExtensionForms.KEY)))) {
        locate(field.value().asMapping(), prefix + field.key() + ".", depth + 1, places);
      }
    }
  }
}
