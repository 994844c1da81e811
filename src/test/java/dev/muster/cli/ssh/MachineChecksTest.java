package dev.muster.cli.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.model.Words;
import dev.muster.model.access.BusAddress;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.NodeJoinTarget;
import dev.muster.model.report.DoctorFinding;
import dev.muster.support.ThisBuild;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MachineChecksTest {
  private static final Instant NOW = Instant.ofEpochSecond(1_800_000_000);
  private static final NodeJoinTarget TARGET =
      new NodeJoinTarget(
          ThisBuild.version(),
          "ca",
          HostPort.parse("core:7420"),
          new BusAddress("tls://core:7421", true),
          null,
          List.of());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          time      | 1800000030                    | ''
          time      | 1800000600                    | clock warning
          time      | 1700000000                    | clock error
          free      | 500000                        | disk error
          processor | riscv64                       | processor error
          docker    | Docker version 19.03.8, build | docker error
          docker    | Docker version 20.10.24+dfsg1 | ''
          docker    |                               | ''
          socket    |                               | docker error
          apt       |                               | system error
          systemd   |                               | systemd error
          blocked   | core:7421                     | controller error
          """)
  void oneFactDecidesOneCheck(String name, String value, String expected) {
    assertThat(
            MachineChecks.of(factsWith(name, value), TARGET, NOW).stream()
                .filter(each -> each.level() != DoctorFinding.Level.OK)
                .map(each -> each.subject() + " " + Words.of(each.level()))
                .collect(Collectors.joining()))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"controller", "modules"})
  void aMachineWithAMeshOfItsOwnIsRefused(String fact) {
    assertThatThrownBy(
            () -> MachineChecks.requireFree(factsWith(fact, ""), "east", TARGET, List.of()))
        .hasMessageContaining("a mesh of its own");
  }

  /** A null {@code value} takes the fact away. */
  private static MachineFacts factsWith(String name, String value) {
    Map<String, String> facts =
        new HashMap<>(
            Map.of(
                "system",
                "Debian",
                "apt",
                "",
                "processor",
                ThisBuild.processor(),
                "systemd",
                "",
                "free",
                "9000000",
                "time",
                "1800000000",
                "docker",
                "Docker version 28.2.2",
                "socket",
                ""));
    facts.compute(name, (_, _) -> value);
    List<String> lines = new ArrayList<>(List.of("Welcome! time 0"));
    facts.forEach((key, text) -> lines.add("muster-fact " + key + " " + text));
    return MachineFacts.of(lines);
  }
}
