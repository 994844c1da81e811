package dev.muster.link.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.link.Message;
import dev.muster.link.Wire;
import dev.muster.model.report.NodeReport;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ReportDeltasTest {
  private final Random random = new Random(1);

  @Test
  void whatIsPutTogetherIsWhatWasSent() throws IOException {
    long whole = 0;
    long shrunk = 0;
    for (int round = 0; round < 200; round++) {
      NodeReport base = Reports.random(random, 1, 20).report();
      Message.Report next = Reports.random(random, 5, round % 10 == 0 ? 19 : 20);
      for (Message message : List.of(next, new Message.Stated(next.report().health()))) {
        byte[] bytes = Wire.encode(ReportDeltas.shrink(base, message));

        assertThat(ReportDeltas.expand(base, Wire.decode(bytes))).contains(message);
        whole += Wire.encode(message).length;
        shrunk += bytes.length;
      }
    }
    assertThat(shrunk).isLessThan(whole * 3 / 4);
  }

  @Test
  void aDeltaOfALostReportIsDropped() {
    NodeReport received = Reports.random(random, 1, 3).report();
    NodeReport lost = Reports.random(random, 2, 3).report();
    Message delta = ReportDeltas.shrink(lost, Reports.random(random, 3, 3));

    assertThat(ReportDeltas.expand(received, delta)).isEmpty();
    assertThat(ReportDeltas.expand(null, delta)).isEmpty();
  }
}
