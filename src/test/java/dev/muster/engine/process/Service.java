package dev.muster.engine.process;

import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.Bytes;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.model.spec.Hook;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.model.spec.SecretOrConfigMount;
import dev.muster.model.spec.ServiceSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A process service, with fields for a test to set. */
final class Service {
  final SortedMap<String, String> environment = new TreeMap<>();
  final List<Port> ports = new ArrayList<>();
  final List<Hook> postStart = new ArrayList<>();
  final List<Hook> preStop = new ArrayList<>();
  ResourceOwner owner = ProcessNode.OWNER;
  String revision = "r1";
  int slot = 1;
  @Nullable String files;
  @Nullable String stopSignal;
  @Nullable Duration grace;

  private final List<String> command;
  private final List<SecretOrConfigMount> references = new ArrayList<>();
  private final SortedMap<String, SecretValue> secrets = new TreeMap<>();

  Service(String... command) {
    this.command = List.of(command);
  }

  static Service shell(String script) {
    return new Service("sh", "-c", script);
  }

  static Hook hook(String script) {
    return new Hook(List.of("sh", "-c", script), null, false, null, new TreeMap<>());
  }

  void secret(String name, String value, @Nullable String variable) {
    if (secrets.put(name, new SecretValue(1, "id", Bytes.of(value))) == null) {
      references.add(new SecretOrConfigMount(name, name, null, null, null, variable));
    }
  }

  ReplicaSpec shape() {
    return new ReplicaSpec(
        RuntimeKind.PROCESS,
        null,
        command,
        environment,
        List.of(),
        null,
        ports,
        List.of(),
        new TreeMap<>(),
        references,
        List.of(),
        null,
        stopSignal,
        grace,
        postStart,
        preStop,
        files,
        null);
  }

  ReplicaStartRequest launch() {
    SlotDnsAndVolumeNames place =
        new SlotDnsAndVolumeNames(slot, owner.module().name() + "-web-" + slot, new TreeMap<>());
    ServiceSpec spec =
        new ServiceSpec(
            "web", shape(), null, 1, new TreeMap<>(), null, null, null, null, null, null);
    ServicePlan plan =
        new ServicePlan(
            spec,
            revision,
            "",
            false,
            null,
            List.of(place),
            new TreeMap<>(),
            new TreeMap<>(),
            secrets,
            new TreeMap<>(),
            List.of(),
            null,
            null);
    return new ReplicaStartRequest(owner, plan, place, new TreeMap<>());
  }

  ModuleWorkload workload() {
    return new ModuleWorkload(owner, new TreeMap<>(Map.of("web", launch().service())));
  }
}
