package dev.muster.compose.project;

import static dev.muster.compose.schema.ComposeFileSchema.PROJECT;
import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.LIMIT_EXCEEDED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.schema.ComposeFileSchema;
import dev.muster.compose.schema.ComposeMerger;
import dev.muster.compose.schema.DefaultsFiller;
import dev.muster.compose.schema.ExtensionForms;
import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.schema.Normaliser;
import dev.muster.compose.schema.ScalarSchemas;
import dev.muster.compose.syntax.PosixPaths;
import dev.muster.compose.syntax.VariableLookup;
import dev.muster.compose.tree.Diagnostics;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.ReadLimits;
import dev.muster.compose.tree.Scalar;
import dev.muster.compose.tree.SourceOrigin;
import dev.muster.compose.tree.YamlNode;
import dev.muster.model.Problem;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads Compose files into a project. Each file is interpolated, normalised, given what it includes
 * and extends, and merged over those before it; the whole is then completed and checked.
 */
public final class ProjectReader {
  private final ComposeFileSource sources;
  private final Diagnostics diagnostics;
  private final InterpolatedFileCache documents;
  private final KeyReadingContext root;
  private final SortedMap<String, VariableLookup> scopes = new TreeMap<>();
  private final List<String> including = new ArrayList<>();
  private int includes;

  /** Prepares one reading of the module in {@code directory}. */
  public ProjectReader(String directory, ComposeFileSource sources, Diagnostics diagnostics) {
    this.sources = sources;
    this.diagnostics = diagnostics;
    this.documents = new InterpolatedFileCache(sources, diagnostics);
    this.root = new KeyReadingContext("", directory, sources::home, diagnostics);
  }

  /** The last {@code name} that the files give, or an empty text. */
  public String declaredName(List<String> files, VariableLookup variables) {
    YamlNode name = Scalar.nothing(SourceOrigin.NOWHERE);
    for (String file : files) {
      for (Mapping document : documents.of(file, root, SourceOrigin.NOWHERE)) {
        name = document.optional("name") == null ? name : document.get("name");
      }
    }
    return documents.interpolate(name, "name", variables).text();
  }

  /** What the files declare. {@code supplied} has the variables of the shell and {@code .env}. */
  public DeclaredWiringAndSettings declarations(List<String> files, VariableLookup supplied) {
    return DeclarationsReader.read(extension(files), supplied, root);
  }

  /** The files' {@code x-muster.environments}, with no variable filled in. */
  public Mapping environments(List<String> files) {
    Mapping extension = extension(files).asMapping();
    Mapping only =
        Mapping.empty(extension.origin()).with("environments", extension.get("environments"));
    return extension.has("environments")
        ? ExtensionForms.read(
                "", Mapping.empty(extension.origin()).with(ExtensionForms.KEY, only), root)
            .mapping("environments")
        : Mapping.empty(extension.origin());
  }

  public boolean namesEnvironments(String file) {
    return extension(List.of(file)).asMapping().has("environments");
  }

  private YamlNode extension(List<String> files) {
    YamlNode extension = Scalar.nothing(SourceOrigin.NOWHERE);
    for (String file : files) {
      for (Mapping document : documents.of(file, root, SourceOrigin.NOWHERE)) {
        extension =
            ComposeMerger.settle(
                ComposeMerger.merge(
                    ScalarSchemas.ANY, extension, document.get(ExtensionForms.KEY)));
      }
    }
    return extension;
  }

  /** Throws only where it cannot go on. Other mistakes are left in the diagnostics. */
  public Project read(
      String name, List<String> files, List<String> profiles, VariableLookup given) {
    VariableLookup variables =
        layered(variable -> variable.equals("COMPOSE_PROJECT_NAME") ? name : null, given);
    Mapping written = project(files, variables, root, SourceOrigin.NOWHERE);
    Mapping services = ProfileSelection.services(written.mapping("services"), profiles);
    ConsistencyCheck.check(written, services, root);
    EnvironmentResolver environments = new EnvironmentResolver(sources, variables);
    Mapping complete =
        services.map(service ->
            ProfileSelection.withImplied(
                environments.resolve(
                    service.value().asMapping(), root.child("services").child(service.key()))));
    DependencyCycles.check(complete, root.child("services"));
    return new Project(
        name,
        written,
        ProfileSelection.withUsedResources(written, complete),
        scopes,
        documents.paths(),
        root);
  }

  private Mapping project(
      List<String> files,
      VariableLookup variables,
      KeyReadingContext keyPath,
      SourceOrigin origin) {
    YamlNode project = Mapping.empty(SourceOrigin.NOWHERE);
    for (String file : files) {
      including.add(file);
      for (Mapping document : documents.of(file, keyPath, origin)) {
        if (including.size() > 1) {
          diagnostics.countValues(document.weight(), origin);
        }
        project =
            ComposeMerger.settle(
                ComposeMerger.merge(PROJECT, project, document(document, variables, keyPath)));
      }
      including.removeLast();
    }
    if (including.isEmpty() && documents.isIncomplete()) {
      diagnostics.throwIfAny();
    }
    Mapping complete = DefaultsFiller.complete(PROJECT, project, keyPath).asMapping();
    for (String section : List.of("secrets", "configs")) {
      for (String key : complete.mapping(section).keys()) {
        scopes.putIfAbsent(section + "." + key, variables);
      }
    }
    return complete;
  }

  private Mapping document(Mapping written, VariableLookup variables, KeyReadingContext keyPath) {
    Mapping own =
        requireNonNull(
                Normaliser.read(PROJECT, documents.interpolate(written, "", variables), keyPath))
            .asMapping();
    if (own.has("version")) {
      keyPath
          .child("version")
          .warn(
              OBSOLETE_KEY,
              "this key is obsolete, and has no effect",
              "Remove it.",
              own.originOf("version"));
    }
    if (diagnostics.isFaulty("include")) {
      documents.markIncomplete();
    }
    YamlNode imported = Mapping.empty(own.origin());
    for (Mapping include : own.mappings("include")) {
      Optional<Mapping> included =
          keyPath
              .child("include")
              .attempt(include.origin(), () -> include(include, variables, keyPath));
      if (included.isEmpty()) {
        documents.markIncomplete();
      } else {
        imported = ComposeMerger.merge(PROJECT, imported, included.get());
      }
    }
    Mapping document =
        ComposeMerger.merge(PROJECT, imported, own.without("include").without("version"))
            .asMapping();
    if (!(document.get("services") instanceof Mapping services)) {
      return document;
    }
    return document.with(
        "services",
        services.map(
            new ExtendsResolver(services, documents, variables, keyPath.child("services"))
                ::resolve));
  }

  private Mapping include(Mapping include, VariableLookup outer, KeyReadingContext keyPath) {
    List<String> files = includedFiles(include, keyPath);
    String directory =
        requireNonNullElse(
            include.optional("project_directory"), PosixPaths.parent(files.getFirst()));
    List<String> named = include.strings("env_file").stream().map(keyPath::absolute).toList();
    List<String> envFiles =
        named.isEmpty() ? List.of(PosixPaths.resolve(directory, ".env")) : named;
    VariableLookup variables = layered(outer, sources.dotEnv(envFiles, !named.isEmpty(), outer));
    Mapping whole = project(files, variables, keyPath.withDirectory(directory), include.origin());
    if (!whole.mapping(ExtensionForms.KEY).isEmpty()) {
      keyPath.error(
          new InvalidValueException(
              UNSUPPORTED_KEY,
              "an included file cannot say what the module requires, provides or can be set to",
              "Move this to the module's own Compose file."),
          whole,
          ExtensionForms.KEY);
    }
    Mapping project = whole.filter(field -> ComposeFileSchema.SECTIONS.contains(field.key()));
    return project.has("services")
        ? project.with(
            "services",
            project
                .mapping("services")
                .map(service ->
                    EnvironmentResolver.inheritListed(service.value().asMapping(), variables)))
        : project;
  }

  private List<String> includedFiles(Mapping include, KeyReadingContext keyPath) {
    List<String> paths = include.strings("path");
    if (paths.isEmpty()) {
      throw new InvalidValueException(
          MISSING_KEY, "the key \"path\" is missing", "Name the file to include.");
    }
    if (paths.stream().anyMatch(PosixPaths::isRemote)) {
      throw new InvalidValueException(
          UNSUPPORTED_KEY,
          "Muster does not support including a file from a URL",
          "Copy the file into the module's folder, and include it by its path.");
    }
    List<String> files =
        paths.stream().map(path -> PosixPaths.clean(keyPath.absolute(path))).toList();
    for (String file : files) {
      if (including.contains(file)) {
        String cycle =
            including.subList(including.indexOf(file), including.size()).stream()
                .map(sources::display)
                .collect(Collectors.joining(" -> "));
        throw new InvalidValueException(
            INCLUDE_CYCLE,
            "files include each other in a cycle: " + cycle + " -> " + sources.display(file),
            "Remove one of these includes.");
      }
    }
    includes += files.size();
    if (includes > ReadLimits.INCLUDES || including.size() > ReadLimits.CHAIN) {
      throw diagnostics.fatal(
          Problem.of(
                  LIMIT_EXCEEDED,
                  "the module has more than "
                      + ReadLimits.INCLUDES
                      + " includes, or more than "
                      + ReadLimits.CHAIN
                      + " within each other")
              .withHint("Include each file once, from the main file."),
          include.origin());
    }
    return files;
  }

  private static VariableLookup layered(VariableLookup stronger, VariableLookup weaker) {
    return new VariableLookup() {
      @Override
      public @Nullable String get(String name) {
        String value = stronger.get(name);
        return value == null ? weaker.get(name) : value;
      }

      @Override
      public @Nullable String secret(String name) {
        String value = stronger.secret(name);
        return value == null ? weaker.secret(name) : value;
      }

      @Override
      public boolean isLate(String name) {
        return stronger.isLate(name) || weaker.isLate(name);
      }

      @Override
      public @Nullable String lastResort(String name) {
        String value = stronger.lastResort(name);
        return value == null ? weaker.lastResort(name) : value;
      }

      @Override
      public @Nullable InvalidValueException absence(String name) {
        InvalidValueException absence = stronger.absence(name);
        return absence == null ? weaker.absence(name) : absence;
      }
    };
  }
}
