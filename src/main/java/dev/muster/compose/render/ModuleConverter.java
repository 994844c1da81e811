package dev.muster.compose.render;

import static dev.muster.model.ProblemCode.*;

import dev.muster.compose.keys.KeyCheck;
import dev.muster.compose.project.ComposeFileSource;
import dev.muster.compose.project.Project;
import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.syntax.VariableLookup;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.Mapping.Field;
import dev.muster.model.Bytes;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.SecretSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.VolumeSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Converts a project to the model. Mistakes go to the project's diagnostics. */
public final class ModuleConverter {
  private ModuleConverter() {}

  /** The result is valid only if the diagnostics have no errors afterwards. */
  public static ModuleSpec of(Project project, ComposeFileSource sources, Bundler bundler) {
    KeyCheck.check(project);
    ScheduleConverter.refuseDependents(project);
    ServiceConverter converter = new ServiceConverter(project, sources, bundler);
    SortedMap<String, ServiceSpec> services = section(project, "services", converter::convert);
    SortedMap<String, NetworkSpec> networks =
        section(project, "networks", (network, _) -> network(network));
    Set<String> joined = new TreeSet<>();
    services.values().forEach(service -> joined.addAll(service.shape().networks().keySet()));
    networks.keySet().retainAll(joined);
    SortedMap<String, SecretSpec> secrets =
        section(
            project,
            "secrets",
            (secret, keyPath) -> TopLevelSecretConverter.of(secret, project, keyPath));
    addSshKeys(services, secrets, project);
    return new ModuleSpec(
        services,
        networks,
        section(project, "volumes", (volume, _) -> volume(volume)),
        secrets,
        section(
            project,
            "configs",
            (config, keyPath) ->
                config(config.value().asMapping(), project.scopeOf(keyPath), sources, keyPath)));
  }

  /** A key file of {@code build.ssh} is sent as a secret of the module. */
  private static void addSshKeys(
      SortedMap<String, ServiceSpec> services,
      SortedMap<String, SecretSpec> secrets,
      Project project) {
    KeyReadingContext keyPath = project.root().child("secrets");
    services.values().stream()
        .flatMap(service -> Optional.ofNullable(service.image()).map(ImageSource::build).stream())
        .flatMap(build -> build.sshKeys().values().stream())
        .forEach(name -> {
          if (secrets.put(name, new SecretSpec(null, false, null, new TreeMap<>(), new TreeMap<>()))
              != null) {
            keyPath.error(
                InvalidValueException.invalid(
                    "this name is taken by a key of build.ssh",
                    "Rename the secret or the key's id."),
                project.active().mapping("secrets"),
                name);
          }
        });
  }

  private static <T> SortedMap<String, T> section(
      Project project, String section, BiFunction<Field, KeyReadingContext, T> convert) {
    SortedMap<String, T> converted = new TreeMap<>();
    for (Field field : project.active().mapping(section).fields()) {
      converted.put(
          field.key(), convert.apply(field, project.root().child(section).child(field.key())));
    }
    return converted;
  }

  private static NetworkSpec network(Field field) {
    Mapping network = field.value().asMapping();
    Mapping ipam = network.mapping("ipam");
    List<NetworkSpec.Pool> pools =
        ipam.mappings("config").stream()
            .map(pool ->
                new NetworkSpec.Pool(
                    pool.optional("subnet"),
                    pool.optional("ip_range"),
                    pool.optional("gateway"),
                    pool.dictionary("aux_addresses")))
            .toList();
    return new NetworkSpec(
        explicitName(field),
        network.flag("external"),
        network.optional("driver"),
        network.dictionary("driver_opts"),
        network.dictionary("labels"),
        network.flag("internal"),
        network.flag("attachable"),
        OptionalFieldReader.flag(network, "enable_ipv4"),
        OptionalFieldReader.flag(network, "enable_ipv6"),
        ipam.optional("driver"),
        ipam.dictionary("options"),
        pools);
  }

  private static VolumeSpec volume(Field field) {
    Mapping volume = field.value().asMapping();
    return new VolumeSpec(
        explicitName(field),
        volume.flag("external"),
        volume.optional("driver"),
        volume.dictionary("driver_opts"),
        volume.dictionary("labels"));
  }

  private static @Nullable String explicitName(Field field) {
    Mapping resource = field.value().asMapping();
    String name = resource.optional("name");
    return name == null && resource.flag("external") ? field.key() : name;
  }

  private static Bytes config(
      Mapping config,
      VariableLookup variables,
      ComposeFileSource sources,
      KeyReadingContext keyPath) {
    if (config.has("file")) {
      return keyPath
          .child("file")
          .attempt(config.get("file").origin(), () -> sources.read(config.string("file")))
          .orElse(Bytes.EMPTY);
    }
    String content =
        config.has("environment")
            ? variables.get(config.string("environment"))
            : config.string("content");
    if (content == null) {
      keyPath.error(
          new InvalidValueException(
              REQUIRED_VARIABLE,
              "the variable " + config.get("environment").shown() + " is not set",
              "Set it in .env or in the shell."),
          config,
          "environment");
      return Bytes.EMPTY;
    }
    return Bytes.of(content);
  }
}
