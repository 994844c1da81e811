package dev.muster.compose.keys;

import static dev.muster.compose.keys.KeySupport.HONOURED;
import static dev.muster.compose.keys.KeySupport.noEffect;
import static dev.muster.compose.keys.KeySupport.refused;

import dev.muster.compose.schema.ComposeFileSchema;
import dev.muster.compose.schema.Form;
import dev.muster.model.spec.RuntimeKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Says which keys of the Compose specification each runtime supports. A key is a dotted path
 * without the names that users choose, such as {@code services.deploy.replicas}. A rule covers all
 * that is under its key, unless a rule for a deeper key restricts it.
 */
public final class KeyTable {
  /** One key, and what each runtime does with it. */
  public record Row(String key, KeySupport docker, KeySupport process) {
    public KeySupport in(RuntimeKind runtime) {
      return switch (runtime) {
        case DOCKER -> docker;
        case PROCESS -> process;
      };
    }
  }

  private static final KeySupport CONTAINERS_ONLY = refused("only a container can do this");
  private static final KeySupport SWARM = noEffect("it is for Swarm, and Compose ignores it too");
  private static final KeySupport WINDOWS = noEffect("it is for Windows containers");
  private static final SortedMap<String, Row> RULES = new TreeMap<>();

  static {
    both("", "name include services secrets", HONOURED);
    both("", "version", noEffect("it is obsolete"));
    both("", "models", refused("Muster does not support Docker Model Runner"));
    rule("", "networks volumes configs", HONOURED, CONTAINERS_ONLY);

    both(
        "services.",
        "command depends_on deploy entrypoint env_file environment extends healthcheck ports"
            + " post_start pre_stop profiles restart scale secrets stop_grace_period stop_signal"
            + " working_dir",
        HONOURED);
    rule(
        "services.",
        "blkio_config build cap_add cap_drop cgroup cgroup_parent configs container_name cpu_period"
            + " cpu_quota cpu_rt_period cpu_rt_runtime cpu_shares cpus cpuset device_cgroup_rules"
            + " devices dns dns_opt dns_search domainname external_links extra_hosts gpus group_add"
            + " hostname image ipc isolation links logging mac_address mem_limit mem_reservation"
            + " mem_swappiness memswap_limit network_mode networks oom_kill_disable oom_score_adj"
            + " pid pids_limit platform privileged pull_policy pull_refresh_after read_only runtime"
            + " security_opt shm_size stdin_open storage_opt sysctls tmpfs tty ulimits user"
            + " userns_mode uts volumes volumes_from",
        HONOURED,
        CONTAINERS_ONLY);
    rule(
        "services.",
        "annotations expose init label_file labels",
        HONOURED,
        noEffect("it describes a container"));
    rule(
        "services.",
        "deploy.resources.limits deploy.resources.reservations.devices post_start.privileged"
            + " post_start.user pre_stop.privileged pre_stop.user secrets.gid secrets.uid",
        HONOURED,
        CONTAINERS_ONLY);

    both("services.", "attach", noEffect("Muster never attaches to a service's output"));
    both("services.", "develop", noEffect("Muster does not watch files"));
    both("services.", "cpu_count cpu_percent build.isolation", WINDOWS);
    both("services.", "ports.name", noEffect("it only describes the port"));
    both("services.", "volumes.consistency", noEffect("it is for Docker Desktop"));
    both("services.", "credential_spec", refused("Muster does not support Windows containers"));
    both("services.", "models", refused("Muster does not support Docker Model Runner"));
    both("services.", "provider", refused("Muster does not support Compose's provider plugins"));
    both(
        "services.",
        "pre_start",
        refused("Muster does not support init containers; use a one-shot service and depends_on"));
    both(
        "services.",
        "use_api_socket",
        refused(
            "Muster does not support handing your registry logins to a container; bind the Docker"
                + " socket instead"));
    both("services.", "volumes.image", refused("Muster does not support mounting an image"));

    both("services.build.", "cache_to", noEffect("Muster exports no build cache"));
    both(
        "services.build.",
        "provenance sbom",
        noEffect("Muster pushes no image, so it attaches no attestation"));
    both(
        "services.build.",
        "platforms",
        noEffect("an image is built for the service's platform, or else the node's"));
    both(
        "services.build.",
        "secrets.gid secrets.mode secrets.uid",
        noEffect("the Dockerfile's RUN --mount sets it"));
    both(
        "services.build.",
        "entitlements privileged",
        refused("Muster does not support privileged builds"));

    rule("services.deploy.", "endpoint_mode", HONOURED, SWARM);
    both(
        "services.deploy.",
        "labels resources.reservations.generic_resources restart_policy.window",
        SWARM);

    both("secrets.", "labels", noEffect("a secret is a file, not an object of the engine"));
    both(
        "secrets.",
        "driver driver_opts template_driver",
        refused("Muster does not support Swarm's secret drivers; its own go under x-muster"));
    both("configs.", "labels name", noEffect("a config is a file, not an object of the engine"));
    both(
        "configs.",
        "external template_driver",
        refused("Muster does not support Swarm's configs; use file, content or environment"));
  }

  private KeyTable() {}

  /** Every key of the specification, in order. */
  public static List<Row> all() {
    List<Row> rows = new ArrayList<>();
    collect(ComposeFileSchema.PROJECT, new Row("", HONOURED, HONOURED), rows);
    rows.sort(Comparator.comparing(Row::key));
    return List.copyOf(rows);
  }

  /** The keys that were given a rule, to be checked against the specification. */
  static Set<String> ruledKeys() {
    return Collections.unmodifiableSet(RULES.keySet());
  }

  /** The support for a key whose parent is honoured. */
  static KeySupport below(String key, RuntimeKind runtime) {
    Row rule = RULES.get(key);
    return rule == null ? HONOURED : rule.in(runtime);
  }

  private static void collect(Form form, Row parent, List<Row> rows) {
    switch (form.core()) {
      case Form.ListOf list -> collect(list.item(), parent, rows);
      case Form.MapOf map -> collect(map.value(), parent, rows);
      case Form.Struct struct ->
          struct
              .fields()
              .forEach((name, inner) -> {
                String key = parent.key().isEmpty() ? name : parent.key() + "." + name;
                Row row =
                    new Row(
                        key,
                        parent.docker().isHonoured()
                            ? below(key, RuntimeKind.DOCKER)
                            : parent.docker(),
                        parent.process().isHonoured()
                            ? below(key, RuntimeKind.PROCESS)
                            : parent.process());
                rows.add(row);
                collect(inner, row, rows);
              });
      case Form.Leaf _, Form.Shaped _ -> {}
    }
  }

  private static void both(String prefix, String keys, KeySupport support) {
    rule(prefix, keys, support, support);
  }

  private static void rule(String prefix, String keys, KeySupport docker, KeySupport process) {
    for (String key : keys.split(" ", -1)) {
      RULES.put(prefix + key, new Row(prefix + key, docker, process));
    }
  }
}
