package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A test host as a machine of its own: its files are an overlay on this one's, without Java, Muster
 * or restic, and a real {@code sshd}, {@code sudo} and {@code apt} run there. Only systemd is a
 * stand-in; {@code scripts/test-vm-ssh} has the real one.
 */
final class SshMachine {
  static final String PASSWORD = "it's a $ecret";

  private static final String BOOT =
      """
      set -e
      folder=$1
      restic=$(command -v restic)
      mount -t tmpfs -o size=4g,mode=755 run /run
      for part in /etc /usr /var /root /home; do
        mkdir -p /run/upper$part /run/work$part
        mount -t overlay overlay -o lowerdir=$part,upperdir=/run/upper$part,workdir=/run/work$part $part
      done
      mkdir -p /root/.local /run/sshd /run/systemd/system /run/package/DEBIAN /run/package/usr/bin /run/repo
      cp "$restic" /run/package/usr/bin
      rm -f /usr/bin/restic /usr/local/bin/restic /etc/nologin
      for hidden in /root/.local /etc/apt/sources.list.d /var/lib/apt/lists /dev/shm "$2" "$3"; do
        mount -t tmpfs -o mode=755 empty "$hidden"
      done
      ln -s "$4" /run/docker.sock
      cp "$folder/systemctl" /usr/local/bin

      cd /run/repo
      printf 'Package: restic\\nVersion: 99\\nArchitecture: all\\nMaintainer: Tests\\nDescription: restic\\n' |
        tee Packages >/run/package/DEBIAN/control
      dpkg-deb -Znone --build /run/package restic.deb
      printf 'Filename: ./restic.deb\\nSize: %s\\nSHA256: %s\\n' $(stat -c %s restic.deb) $(sha256sum <restic.deb | cut -c -64) >>Packages
      echo 'deb [trusted=yes] file:/run/repo ./' >/etc/apt/sources.list

      useradd --no-log-init --create-home --shell "$(command -v fish)" ada
      echo "ada:$5" | chpasswd
      echo 'ada ALL=(ALL) ALL' >/etc/sudoers.d/ada
      install -m 644 "$folder/key.pub" /run/keys
      exec /usr/sbin/sshd -D -e -f /dev/null -h "$folder/host" -o AuthorizedKeysFile=/run/keys -o StrictModes=no
      """;

  private static final String SYSTEMCTL =
      """
      #!/bin/sh
      [ "$1" != --quiet ] || shift
      name=${2%.service}.service
      units=/etc/systemd/system
      case $1 in
        enable) mkdir -p $units/multi-user.target.wants && ln -sf ../$name $units/multi-user.target.wants ;;
        is-enabled) test -e $units/multi-user.target.wants/$name ;;
        is-active) test -e "/proc/$(cat /run/$name.pid)/exe" ;;
        start)
          setsid env -i $(sed -n 's/^Environment=//p' $units/$name) $(sed -n 's/^ExecStart=//p' $units/$name) \\
            </dev/null >>/run/$name.log 2>&1 &
          echo $! >/run/$name.pid
          ;;
      esac
      """;

  private final Path folder;
  private final String address;
  private final Process sshd;

  /** It ends with the machine's host. */
  SshMachine(Machine machine, Path folder) throws IOException {
    this.folder = folder;
    address = machine.address();
    for (String key : List.of("key", "host")) {
      Commands.output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder + "/" + key);
    }
    Files.writeString(
        folder.resolve("known"), address + " " + Files.readString(folder.resolve("host.pub")));
    Commands.writeProgram(folder.resolve("systemctl"), SYSTEMCTL);
    Path log = folder.resolve("log");
    sshd =
        Commands.start(
            Commands.join(
                machine.host().prefix(),
                "unshare",
                "--mount",
                "sh",
                "-c",
                BOOT,
                "sh",
                folder.toString(),
                System.getProperty("java.home"),
                Muster.REPOSITORY.toString(),
                machine.docker().dockerHost().replace("unix://", ""),
                PASSWORD),
            log);
    eventually()
        .failFast(() -> assertThat(sshd.isAlive()).as(Commands.read(log)).isTrue())
        .untilAsserted(() -> assertThat(log).content().contains("Server listening"));
  }

  /** The words of {@code node add} that lead to this machine. */
  String[] add(String name, String user, String... flags) {
    List<String> words =
        new ArrayList<>(List.of("node", "add", name, "--ssh", user + "@" + address));
    Stream.of(
            "IdentityFile=" + folder.resolve("key"),
            "UserKnownHostsFile=" + folder.resolve("known"),
            "IdentityAgent=none",
            "ProxyCommand=none",
            "BatchMode=yes")
        .forEach(option -> words.addAll(List.of("--ssh-option", option)));
    return Commands.join(words, flags).toArray(String[]::new);
  }

  /** Runs a script there as root. */
  Commands.Result run(String script) {
    return Commands.run(
        List.of(
            "nsenter",
            "--target",
            Long.toString(sshd.pid()),
            "--mount",
            "--net",
            "env",
            "-i",
            "HOME=/root",
            "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            "sh",
            "-ec",
            script));
  }
}
