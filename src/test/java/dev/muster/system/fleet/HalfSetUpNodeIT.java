package dev.muster.system.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Words;
import dev.muster.system.Muster;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code node add --ssh} ends in a node that works, or says what is in the way and can go on. */
class HalfSetUpNodeIT {
  @TempDir Path folder;

  @Test
  void aBareMachineBecomesANodeAndOneThatIsUnfitOrTakenIsLeftAlone() throws IOException {
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      fleet.serve(fleet.core(), "--no-node");
      Muster muster = fleet.muster().launching();
      SshMachine east = new SshMachine(fleet.add("east"), folder);
      String password = SshMachine.PASSWORD + "\n";

      assertThat(muster.run(east.add("east", "nobody-here")).expect(1).err())
          .contains("Permission denied", "ssh has no connection");
      assertThat(muster.runWithInput("wrong\n", east.add("east", "ada")).expect(1).err())
          .contains("cannot become root");
      east.run("rmdir /run/systemd/system; iptables -A OUTPUT -p tcp --dport 7422 -j REJECT")
          .orFail();
      Muster.Result unfit = muster.run(east.add("east", "root", "--json")).expect(1);
      assertThat(Documents.codes(unfit)).containsExactly("machine-unfit", "machine-unfit");
      assertThat(unfit.out()).contains("systemd: it does not run", ":7422");
      east.run("mkdir /run/systemd/system; iptables -D OUTPUT -p tcp --dport 7422 -j REJECT")
          .orFail();
      assertThat(muster.ok(east.add("east", "root", "--dry-run")).err())
          .contains("install restic", "install Muster", "join as east");
      east.run("test ! -e /usr/local/lib/muster; test ! -e /usr/bin/restic").orFail();
      assertThat(fleet.nodes()).isEmpty();

      Muster.Result added =
          muster.runWithInput(password, east.add("east", "ada", "--label", "role=edge")).expect(0);
      assertThat(added.out()).contains("east is ready, and passes doctor");
      assertThat(added.text()).doesNotContain("muster-join", SshMachine.PASSWORD);
      assertThat(fleet.nodes()).containsEntry("east", "ready");
      east.run("restic version; systemctl is-active muster; systemctl is-enabled muster").orFail();
      assertThat(
              east.run(
                      "grep -rlE 'muster-join[.]|OPENSSH' /root/.local /home/ada /etc/systemd/system /run/*.log")
                  .out())
          .isEmpty();
      muster.up("shop", Modules.idle(TestImages.BUSYBOX, "", ""), "--on", "role=edge").expect(0);

      assertThat(muster.ok(east.add("east", "root", "--json")).outcome()).isEqualTo("unchanged");
      assertThat(Documents.codes(muster.run(east.add("west", "root", "--json"))))
          .containsExactly("node-exists");
      String containers = fleet.machine("east").docker().docker("ps", "--quiet");
      east.run("muster shutdown").orFail();
      assertThat(muster.ok(east.add("east", "root", "--label", "disk=ssd")).err())
          .contains("start the engine again", "set the labels")
          .doesNotContain("install");
      assertThat(muster.ok("node", "ls").out()).contains("disk=ssd role=edge");
      assertThat(fleet.machine("east").docker().docker("ps", "--quiet"))
          .isNotEmpty()
          .isEqualTo(containers);

      // A second mesh, whose controller needs no second terminal.
      String other = "export MUSTER_HOME=/root/.local/other; ";
      assertThat(east.run(other + "muster serve --install --listen nonsense").err())
          .contains("is not HOST:PORT");
      east.run(other + "muster serve --install --no-node --listen 127.0.0.1:7500").orFail();
      String add =
          Stream.of(east.add("east", "root")).map(Words::quoted).collect(Collectors.joining(" "));
      assertThat(east.run(other + "muster " + add).err())
          .contains("is the node east of another mesh");
    }
  }
}
