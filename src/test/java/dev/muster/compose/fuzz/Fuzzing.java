package dev.muster.compose.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.muster.compose.print.PrintedProject;
import dev.muster.compose.project.ComposeFileSource;
import dev.muster.compose.project.ModuleVariableResolver;
import dev.muster.compose.project.Project;
import dev.muster.compose.project.ProjectReader;
import dev.muster.compose.render.Bundler;
import dev.muster.compose.render.ModuleConverter;
import dev.muster.compose.render.ProvisionConverter;
import dev.muster.compose.syntax.DotEnv;
import dev.muster.compose.syntax.Interpolator;
import dev.muster.compose.syntax.VariableLookup;
import dev.muster.compose.tree.Diagnostics;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.SourceOrigin;
import dev.muster.model.Bytes;
import dev.muster.model.ProblemException;
import dev.muster.model.source.VariableScope;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** What the fuzzer runs. A refusal with a problem is a right answer; any other exception is not. */
public final class Fuzzing {
  private static final SortedMap<String, String> VARIABLES =
      new TreeMap<>(Map.of("A", "a", "EMPTY", "", "N", "1"));
  private static final List<String> FILES =
      List.of("/m/compose.yaml", "/m/override.yaml", "/m/a.yaml", "/m/a.env");

  private Fuzzing() {}

  /** The whole pipeline. The byte 1 parts the input into the module's files. */
  public static final class Reader {
    public static void fuzzerTestOneInput(byte[] input) {
      String[] parts = new String(input, StandardCharsets.ISO_8859_1).split("\u0001", FILES.size());
      SortedMap<String, Bytes> files = new TreeMap<>();
      for (int i = 0; i < parts.length; i++) {
        files.put(FILES.get(i), Bytes.of(parts[i].getBytes(StandardCharsets.ISO_8859_1)));
      }
      Memory memory = new Memory(files);
      Diagnostics diagnostics = new Diagnostics();
      try {
        ProjectReader reader = new ProjectReader("/m", memory, diagnostics);
        List<String> given = FILES.subList(0, Math.min(2, parts.length));
        DeclaredWiringAndSettings declared = reader.declarations(given, VARIABLES::get);
        ModuleVariableResolver variables =
            new ModuleVariableResolver(
                VariableScope.draft(declared, new TreeMap<>()),
                declared,
                VARIABLES::get,
                _ -> null,
                diagnostics);
        Project project = reader.read("m", given, List.of("p"), variables);
        ProvisionConverter.of(project);
        variables.settings(project.root(), project.written());
        if (!diagnostics.hasErrors()) {
          PrintedProject.json(project);
          PrintedProject.yaml(project);
        }
        ModuleConverter.of(project, memory, memory);
        diagnostics.throwIfAny();
      } catch (ProblemException refusal) {
        requireNonNull(refusal.problems().getFirst());
      }
    }
  }

  /** One value with variables. */
  public static final class Interpolation {
    public static void fuzzerTestOneInput(byte[] input) {
      String text = new String(input, UTF_8);
      Interpolator interpolator =
          new Interpolator(VARIABLES::get, new Diagnostics(), "key", SourceOrigin.NOWHERE);
      if (!interpolator.expand(text.replace("$", "$$")).equals(text)) {
        throw new AssertionError("doubling every $ must keep a text as it is");
      }
      try {
        interpolator.expand(text);
      } catch (InvalidValueException refusal) {
        requireNonNull(refusal.problem());
      }
    }
  }

  /** An env file, in both formats. */
  public static final class EnvFile {
    public static void fuzzerTestOneInput(byte[] input) {
      try {
        new DotEnv("a.env", Bytes.of(input), VARIABLES::get, new TreeMap<>(), new Diagnostics())
            .readRaw();
        new DotEnv("a.env", Bytes.of(input), VARIABLES::get, new TreeMap<>(), new Diagnostics())
            .read();
      } catch (ProblemException refusal) {
        requireNonNull(refusal.problems().getFirst());
      }
    }
  }

  private record Memory(Map<String, Bytes> files) implements ComposeFileSource, Bundler {
    @Override
    public Optional<FileAccess> secretAccess(String secret) {
      return Optional.empty();
    }

    @Override
    public Optional<Bytes> find(String path) {
      return Optional.ofNullable(files.get(path));
    }

    @Override
    public VariableLookup dotEnv(List<String> paths, boolean required, VariableLookup outer) {
      return outer;
    }

    @Override
    public String home() {
      return "/home";
    }

    @Override
    public String display(String path) {
      return path;
    }

    @Override
    public Packed context(Context context) {
      return new Packed("context", "Dockerfile", null);
    }

    @Override
    public String folder(String path) {
      return "folder";
    }

    @Override
    public boolean isSshAgent(String service, String id, String path) {
      return path.isEmpty();
    }

    @Override
    public String module() {
      return "module";
    }
  }
}
