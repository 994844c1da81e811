package dev.muster.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Bytes;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.spec.HealthCheck;
import dev.muster.model.spec.HealthCheckProbe;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RestartPolicy;
import dev.muster.model.spec.RuntimeKind;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class JsonTest {
  @Test
  void missingFieldsReadAsEmptyUnlessNullable() {
    ReplicaSpec shape = Json.read("{\"runtime\": \"process\", \"later\": 1}", ReplicaSpec.class);

    assertThat(shape.runtime()).isEqualTo(RuntimeKind.PROCESS);
    assertThat(shape.environment()).isEmpty();
    assertThat(shape.ports()).isEmpty();
    assertThat(shape.entrypoint()).isNull();
  }

  @Test
  void equalStringsAreReadAsOneObjectAndOthersStayApart() {
    // The first two have the same hash.
    String[] read = Json.read("[\"Aa\", \"BB\", \"BB\", null, \"Aa\"]", String[].class);

    assertThat(read).containsExactly("Aa", "BB", "BB", null, "Aa");
    assertThat(read[2]).isSameAs(read[1]);
  }

  @Test
  void sealedTypesAreTaggedAndComeBack() {
    HealthCheck check =
        new HealthCheck(
            new HealthCheckProbe.Http(80, "/"), Duration.ofSeconds(2), null, null, null, null);

    assertThat(Json.text(check))
        .isEqualTo(
            "{\"probe\":{\"type\":\"http\",\"port\":80,\"path\":\"/\"},\"interval\":\"PT2S\"}");
    assertThat(Json.read(Json.text(check), HealthCheck.class)).isEqualTo(check);
    assertThat(Json.read(Json.text(new HealthCheckProbe.Disabled()), HealthCheckProbe.class))
        .isEqualTo(new HealthCheckProbe.Disabled());
  }

  @Test
  void enumsAreInKebabCaseAndBytesInBase64() {
    assertThat(Json.text(RestartPolicy.When.ON_FAILURE)).isEqualTo("\"on-failure\"");
    SecretValue secret = new SecretValue(1, "a", Bytes.of("hi"));
    assertThat(Json.text(secret)).contains("\"aGk=\"");
    assertThat(Json.read(Json.text(secret), SecretValue.class)).isEqualTo(secret);
  }
}
