package dev.muster.compose.render;

import static dev.muster.model.ProblemCode.*;

import dev.muster.compose.project.ComposeFileSource;
import dev.muster.compose.project.Project;
import dev.muster.compose.schema.ExtensionForms;
import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.syntax.PortSyntax;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.Mapping.Field;
import dev.muster.model.spec.BackupCommands;
import dev.muster.model.spec.Dependency;
import dev.muster.model.spec.Hook;
import dev.muster.model.spec.NetworkAttachment;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.model.spec.ServiceSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Converts one service. */
final class ServiceConverter {
  private final Project project;
  private final ComposeFileSource sources;
  private final Bundler bundler;

  ServiceConverter(Project project, ComposeFileSource sources, Bundler bundler) {
    this.project = project;
    this.sources = sources;
    this.bundler = bundler;
  }

  ServiceSpec convert(Field field, KeyReadingContext keyPath) {
    Mapping service = field.value().asMapping();
    boolean process = Project.isProcess(service);
    if (process
        && service.strings("command").isEmpty()
        && service.strings("entrypoint").isEmpty()
        && !keyPath.isFaulty()) {
      keyPath.error(
          new InvalidValueException(
              MISSING_KEY,
              "a process needs a command",
              "Add \"command\", with the program to run."),
          field.origin());
    }
    return new ServiceSpec(
        field.key(),
        shape(service, process, keyPath),
        process ? null : ImageConverter.of(field.key(), service, bundler, keyPath),
        ReplicaPolicyConverter.replicas(service, keyPath),
        dependencies(service),
        ReplicaPolicyConverter.restart(service, keyPath),
        ReplicaPolicyConverter.update(service.mapping("deploy"), keyPath.child("deploy")),
        ReplicaPolicyConverter.reserved(service),
        ReplicaPolicyConverter.placement(service.mapping("deploy")),
        backup(service, process, keyPath),
        ScheduleConverter.of(service, keyPath));
  }

  private static @Nullable BackupCommands backup(
      Mapping service, boolean process, KeyReadingContext keyPath) {
    Mapping written = ExtensionForms.read("services", service, keyPath).mapping("backup");
    BackupCommands commands =
        new BackupCommands(
            written.strings("dump"),
            written.strings("restore"),
            written.strings("check"),
            written.flag("grants"));
    if (commands.equals(BackupCommands.NONE)) {
      return null;
    }
    KeyReadingContext key = keyPath.child(ExtensionForms.KEY).child("backup");
    if (process) {
      key.error(
          InvalidValueException.invalid(
              "these commands need a container, in which to restore with no network",
              "Leave them out. A process's data folder is copied while it is frozen."),
          written.origin());
    } else if (commands.dump().isEmpty() != commands.restore().isEmpty()
        || (commands.grants() && commands.dump().isEmpty())) {
      key.error(
          InvalidValueException.invalid("a dump needs both commands", "Give dump and restore."),
          written.origin());
    }
    return commands;
  }

  private ReplicaSpec shape(Mapping service, boolean process, KeyReadingContext keyPath) {
    return new ReplicaSpec(
        process ? RuntimeKind.PROCESS : RuntimeKind.DOCKER,
        OptionalFieldReader.words(service, "entrypoint"),
        OptionalFieldReader.words(service, "command"),
        environment(service, keyPath),
        service.mapping("environment").fields().stream()
            .filter(entry -> entry.value().isNull() && !entry.key().isEmpty())
            .map(Field::key)
            .sorted()
            .toList(),
        service.optional("working_dir"),
        ports(service, keyPath.child("ports")),
        process ? List.of() : MountConverter.of(service, keyPath.child("volumes")),
        process ? new TreeMap<>() : attachments(service.mapping("networks")),
        FileReferenceConverter.secrets(service, process, bundler, keyPath.child("secrets")),
        FileReferenceConverter.configs(service, keyPath.child("configs")),
        service.has("healthcheck")
            ? HealthCheckConverter.of(
                service.mapping("healthcheck"), process, keyPath.child("healthcheck"))
            : null,
        service.optional("stop_signal"),
        OptionalFieldReader.duration(service, "stop_grace_period", keyPath),
        hooks(service, "post_start", keyPath),
        hooks(service, "pre_stop", keyPath),
        process
            ? keyPath.attempt(service.originOf(ExtensionForms.KEY), bundler::module).orElse(null)
            : null,
        process ? null : ContainerConverter.of(service, sources, keyPath));
  }

  private static SortedMap<String, String> environment(Mapping holder, KeyReadingContext keyPath) {
    for (Field entry : holder.mapping("environment").fields()) {
      if (!entry.value().isNull()
          && (entry.key().isEmpty()
              || entry.key().contains("=")
              || (entry.key() + entry.value().text()).contains("\0"))) {
        keyPath
            .child("environment")
            .error(
                InvalidValueException.invalid(
                    "a variable has no name, has = in its name, or holds a zero byte",
                    "Write NAME=value in a list, or \"NAME: value\" in a mapping."),
                entry.origin());
      }
    }
    return holder.dictionary("environment");
  }

  /** A dependency that is not required may be in a profile that is not active. */
  private SortedMap<String, Dependency> dependencies(Mapping service) {
    SortedMap<String, Dependency> dependencies = new TreeMap<>();
    for (Field field : service.mapping("depends_on").fields()) {
      Mapping entry = field.value().asMapping();
      Dependency.Until until =
          switch (entry.string("condition")) {
            case "service_healthy" -> Dependency.Until.HEALTHY;
            case "service_completed_successfully" -> Dependency.Until.COMPLETED;
            default -> Dependency.Until.STARTED;
          };
      if (project.active().mapping("services").has(field.key())) {
        dependencies.put(
            field.key(), new Dependency(until, entry.flag("restart"), entry.flag("required")));
      }
    }
    return dependencies;
  }

  private static List<Port> ports(Mapping service, KeyReadingContext keyPath) {
    return service.mappings("ports").stream()
        .filter(port -> port.has("target"))
        .flatMap(port -> keyPath.attempt(port.origin(), () -> port(port, keyPath)).stream())
        .toList();
  }

  private static Port port(Mapping port, KeyReadingContext keyPath) {
    if (port.number("target") == 0) {
      throw InvalidValueException.invalid(
          "the container port cannot be 0", "Give the port that the service listens on.");
    }
    String published = port.optional("published");
    String address = port.optional("host_ip");
    Port converted =
        new Port(
            PortSyntax.range(port.string("target"), "container").first(),
            published == null ? null : PortSyntax.range(published, "host").toString(),
            address == null ? null : PortSyntax.address(address),
            PortSyntax.protocol(port.string("protocol")),
            port.optional("app_protocol"),
            ExtensionForms.read("services.ports", port, keyPath).flag("proxy_protocol"));
    if (converted.proxyProtocol() && (converted.isRange() || !converted.protocol().equals("tcp"))) {
      throw InvalidValueException.invalid(
          "the PROXY protocol needs a single TCP port", "Take proxy_protocol off this one.");
    }
    return converted;
  }

  private static SortedMap<String, NetworkAttachment> attachments(Mapping networks) {
    SortedMap<String, NetworkAttachment> attachments = new TreeMap<>();
    for (String name : networks.keys()) {
      Mapping entry = networks.mapping(name);
      attachments.put(
          name,
          new NetworkAttachment(
              entry.strings("aliases"),
              entry.optional("ipv4_address"),
              entry.optional("ipv6_address"),
              entry.strings("link_local_ips"),
              entry.optional("mac_address"),
              entry.optional("interface_name"),
              entry.dictionary("driver_opts"),
              (int) entry.number("priority"),
              (int) entry.number("gw_priority")));
    }
    return attachments;
  }

  private static List<Hook> hooks(Mapping service, String key, KeyReadingContext keyPath) {
    List<Hook> hooks = new ArrayList<>();
    for (Mapping hook : service.mappings(key)) {
      if (hook.strings("command").isEmpty() && !keyPath.child(key).isFaulty()) {
        keyPath
            .child(key)
            .error(
                InvalidValueException.invalid("the command is empty", "Give the program to run."),
                hook,
                "command");
      }
      hooks.add(
          new Hook(
              hook.strings("command"),
              hook.optional("user"),
              hook.flag("privileged"),
              hook.optional("working_dir"),
              environment(hook, keyPath.child(key))));
    }
    return List.copyOf(hooks);
  }
}
