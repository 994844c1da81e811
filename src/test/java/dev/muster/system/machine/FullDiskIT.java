package dev.muster.system.machine;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.spec.RuntimeKind;
import dev.muster.system.Muster;
import dev.muster.system.Site;
import dev.muster.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A full disk gives one clear error, stops nothing, and is forgotten once there is room. */
class FullDiskIT {
  @Test
  void whatRanStillRunsAndTheChangeWorksOnceThereIsRoom() throws IOException {
    Site site = Site.of(RuntimeKind.PROCESS);
    Muster muster = site.muster;
    String home = Files.createDirectories(muster.home()).toString();
    Commands.output("mount", "-t", "tmpfs", "-o", "size=32m,mode=700", "tmpfs", home);
    Path filler = muster.home().resolve("filler");
    try {
      Site.Web web = site.web("web");
      web.then = "while sleep .1; do seq 500; done &";
      muster.up("shop", Site.compose(web)).expect(0);
      String before = web.page();
      Commands.output(
          "fallocate",
          "-l",
          Long.toString(Files.getFileStore(muster.home()).getUsableSpace() - (2 << 20)),
          filler.toString());
      eventually()
          .untilAsserted(
              () -> assertThat(muster.run("conditions").out()).contains("of its space left"));
      assertThat(Commands.run(List.of("cp", "/dev/zero", filler.toString())).err())
          .contains("No space left");
      web.version = "v2";

      Muster.Result result = muster.up("shop", Site.compose(web), "--json").expect(1);

      assertThat(result.json().path("problems").findValuesAsString("code"))
          .as("%s", result)
          .containsExactly("disk-full");
      assertThat(muster.state("shop")).isEqualTo("healthy");
      assertThat(web.page()).startsWith("v1 ").isEqualTo(before);

      Files.delete(filler);
      muster.up("shop", Site.compose(web)).expect(0);
      assertThat(web.page()).startsWith("v2 ");
    } finally {
      Files.deleteIfExists(filler);
      try {
        muster.removeEverything();
      } finally {
        Commands.output("umount", "--lazy", home);
        site.close();
      }
    }
  }
}
