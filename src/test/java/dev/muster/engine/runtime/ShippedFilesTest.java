package dev.muster.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.compose.Folder;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.ShippedBind;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShippedFilesTest {
  @Test
  void aShippedFileThatIsALinkIsRefusedSinceDockerWouldMountWhatItLeadsTo(@TempDir Path root)
      throws IOException {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(archive)) {
      TarArchiveEntry link = new TarArchiveEntry("conf", TarConstants.LF_SYMLINK);
      link.setLinkName(root.toString());
      tar.putArchiveEntry(link);
      tar.closeArchiveEntry();
    }
    ServiceSpec web =
        new Folder(root.resolve("app")).web("volumes: ['./conf:/conf:ro']").service("web");
    ReplicaSpec shape =
        web.shape()
            .withBinds(
                bind -> bind.from("conf", new ShippedBind("conf", "0".repeat(64), true, false)));
    ServicePlan plan =
        new ServicePlan(
            web.withShape(shape),
            "",
            "",
            false,
            null,
            List.of(),
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            List.of(),
            null,
            null);
    ResourceOwner owner =
        new ResourceOwner("mesh", "node", new ModuleId("acme", "app"), "installation");
    ShippedFiles shipments = new ShippedFiles(root.resolve("shipped"));

    assertThatThrownBy(() ->
            shipments.fetch(owner, plan, _ -> new ByteArrayInputStream(archive.toByteArray())))
        .hasMessageContaining("sent as a link");
    assertThat(Path.of(shipments.placed(owner, plan).shape().binds().getFirst().source()))
        .doesNotExist();
  }
}
