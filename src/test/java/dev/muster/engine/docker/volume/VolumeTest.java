package dev.muster.engine.docker.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.docker.api.ApiVersion;
import dev.muster.model.adoption.VolumeIdentity;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VolumeTest {
  private static final ApiVersion DOCKER_20 = new ApiVersion(41);
  private static final ApiVersion DOCKER_23 = new ApiVersion(42);

  @Test
  void theCreationTimeTellsTwoVolumesApartWhereDockerKeepsItSteady() {
    VolumeIdentity adopted = madeAt("2024-05-01T12:00:00Z").identity(DOCKER_23);

    assertThat(madeAt("2024-05-01T14:00:00+02:00").identity(DOCKER_23).isSameAs(adopted)).isTrue();
    assertThat(madeAt("2024-05-02T12:00:00Z").identity(DOCKER_23).isSameAs(adopted)).isFalse();
    assertThat(madeAt("2024-05-02T12:00:00Z").identity(DOCKER_20).isSameAs(adopted))
        .as("across an upgrade of Docker")
        .isTrue();
  }

  private static Volume madeAt(String time) {
    return new Volume(
        "shop_data",
        Map.of("com.docker.compose.project", "shop"),
        time,
        Map.of(),
        "/var/lib/docker/volumes/data/_data");
  }
}
