package dev.muster.compose.render;

import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.project.ComposeFileSource;
import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.schema.ScalarSchemas;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.TextDecoder;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.ContainerResourceLimits;
import dev.muster.model.spec.Devices;
import dev.muster.model.spec.HostnameAndDnsOptions;
import dev.muster.model.spec.Namespaces;
import dev.muster.model.spec.Privileges;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Converts the keys that only a container has. */
final class ContainerConverter {
  private static final Pattern SECCOMP_FILE =
      Pattern.compile("seccomp[=:](?!unconfined$|builtin$)(.+)");
  private static final Pattern CDI_NAME = Pattern.compile("[a-zA-Z][\\w.-]*/[\\w.-]+=[\\w.:-]+");

  private ContainerConverter() {}

  static ContainerOptions of(
      Mapping service, ComposeFileSource sources, KeyReadingContext keyPath) {
    Mapping logging = service.mapping("logging");
    return new ContainerOptions(
        service.optional("container_name"),
        service.dictionary("labels"),
        service.dictionary("annotations"),
        OptionalFieldReader.flag(service, "init"),
        service.flag("tty"),
        service.flag("stdin_open"),
        service.strings("tmpfs"),
        service.strings("volumes_from"),
        service.dictionary("storage_opt"),
        logging.optional("driver"),
        logging.dictionary("options"),
        service.optional("runtime"),
        service.optional("isolation"),
        new Privileges(
            service.optional("user"),
            service.strings("group_add"),
            service.strings("cap_add"),
            service.strings("cap_drop"),
            service.flag("privileged"),
            service.flag("read_only"),
            securityOptions(service, sources, keyPath.child("security_opt")),
            service.dictionary("sysctls")),
        new Namespaces(
            service.optional("network_mode"),
            service.optional("pid"),
            service.optional("ipc"),
            service.optional("uts"),
            service.optional("userns_mode"),
            service.optional("cgroup")),
        new HostnameAndDnsOptions(
            service.optional("hostname"),
            service.optional("domainname"),
            service.optional("mac_address"),
            service.strings("dns"),
            service.strings("dns_opt"),
            service.strings("dns_search"),
            OptionalFieldReader.extraHosts(service),
            service.strings("expose"),
            service.strings("links"),
            service.strings("external_links"),
            "dnsrr".equals(service.mapping("deploy").optional("endpoint_mode"))),
        limits(service),
        devices(service));
  }

  private static List<String> securityOptions(
      Mapping service, ComposeFileSource sources, KeyReadingContext keyPath) {
    return service.get("security_opt").items().stream()
        .flatMap(option ->
            keyPath
                .attempt(
                    option.origin(),
                    () -> {
                      Matcher profile = SECCOMP_FILE.matcher(ScalarSchemas.fixed(option).text());
                      return profile.matches()
                          ? "seccomp="
                              + TextDecoder.decode(sources.read(keyPath.absolute(profile.group(1))))
                          : option.text();
                    })
                .stream())
        .toList();
  }

  private static ContainerResourceLimits limits(Mapping service) {
    Mapping resources = service.mapping("deploy").mapping("resources");
    Mapping limits = resources.mapping("limits");
    String cpus = (limits.has("cpus") ? limits : service).optional("cpus");
    return new ContainerResourceLimits(
        // In single precision, as Compose does it, so that both give Docker the same number.
        cpus == null ? 0 : (long) (Float.parseFloat(cpus) * 1e9f),
        service.number("cpu_shares"),
        service.number("cpu_period"),
        service.number("cpu_quota"),
        service.number("cpu_rt_period"),
        service.number("cpu_rt_runtime"),
        service.optional("cpuset"),
        either(limits.number("memory"), service.number("mem_limit")),
        either(
            resources.mapping("reservations").number("memory"), service.number("mem_reservation")),
        service.number("memswap_limit"),
        OptionalFieldReader.nonZero(service, "mem_swappiness"),
        service.flag("oom_kill_disable"),
        service.number("oom_score_adj"),
        either(limits.number("pids"), service.number("pids_limit")),
        service.number("shm_size"),
        service.optional("cgroup_parent"),
        OptionalFieldReader.ulimits(service),
        service.has("blkio_config") ? blockIo(service.mapping("blkio_config")) : null);
  }

  private static long either(long preferred, long other) {
    return preferred == 0 ? other : preferred;
  }

  private static ContainerResourceLimits.BlockIo blockIo(Mapping config) {
    return new ContainerResourceLimits.BlockIo(
        (int) config.number("weight"),
        byDevice(config, "weight_device", "weight"),
        byDevice(config, "device_read_bps", "rate"),
        byDevice(config, "device_read_iops", "rate"),
        byDevice(config, "device_write_bps", "rate"),
        byDevice(config, "device_write_iops", "rate"));
  }

  private static SortedMap<String, Long> byDevice(Mapping config, String list, String key) {
    SortedMap<String, Long> values = new TreeMap<>();
    config.mappings(list).forEach(entry -> values.put(entry.string("path"), entry.number(key)));
    return values;
  }

  private static Devices devices(Mapping service) {
    List<Devices.Mapping> mappings = new ArrayList<>();
    List<String> cdiNames = new ArrayList<>();
    for (Mapping device : service.mappings("devices")) {
      String source = device.string("source");
      if (source.equals(device.string("target")) && CDI_NAME.matcher(source).matches()) {
        cdiNames.add(source);
      } else {
        mappings.add(
            new Devices.Mapping(
                source,
                device.string("target"),
                requireNonNullElse(device.optional("permissions"), "rwm")));
      }
    }
    List<Devices.Claim> claims = new ArrayList<>();
    for (Mapping request :
        service
            .mapping("deploy")
            .mapping("resources")
            .mapping("reservations")
            .mappings("devices")) {
      claims.add(claim(request, List.of()));
    }
    if (!cdiNames.isEmpty()) {
      claims.add(new Devices.Claim("cdi", 0, List.copyOf(cdiNames), List.of(), new TreeMap<>()));
    }
    service.mappings("gpus").forEach(request -> claims.add(claim(request, List.of("gpu"))));
    return new Devices(
        List.copyOf(mappings), service.strings("device_cgroup_rules"), List.copyOf(claims));
  }

  private static Devices.Claim claim(Mapping request, List<String> implied) {
    return new Devices.Claim(
        request.optional("driver"),
        (int) request.number("count"),
        request.strings("device_ids"),
        Stream.concat(request.strings("capabilities").stream(), implied.stream()).toList(),
        request.dictionary("options"));
  }
}
