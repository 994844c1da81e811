package dev.muster.link.nats;

import dev.muster.link.Message;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.ReplicaHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;

/** Reports whose assignments vary in the ways that a delta has to carry. */
public final class Reports {
  private Reports() {}

  public static Message.Report random(Random random, int sequence, int modules) {
    MessageSequenceStamp stamp = new MessageSequenceStamp(1, sequence);
    List<OrderProgress> progress = new ArrayList<>();
    List<AssignmentHealth> health = new ArrayList<>();
    for (int module = 0; module < modules; module++) {
      ResourceOwner owner =
          new ResourceOwner("mesh", "edge", new ModuleId("org", "m" + module), "i");
      long generation = random.nextInt(8) == 0 ? 2 : 1;
      progress.add(
          new OrderProgress(
              owner,
              generation,
              false,
              OrderProgress.Phase.APPLIED,
              List.of(),
              List.of(),
              List.of(),
              null,
              null));
      Duration healthyFor =
          switch (random.nextInt(8)) {
            case 0 -> null;
            case 1 -> Duration.ofMillis(random.nextInt(900));
            default -> Duration.ofSeconds(sequence + module);
          };
      health.add(new AssignmentHealth(owner, generation, null, List.of(replica(healthyFor))));
    }
    return new Message.Report(
        new NodeReport(
            stamp,
            new PlanPosition(1, sequence),
            null,
            progress,
            List.of(),
            List.of(),
            null,
            new HealthStatement(1, stamp, health),
            null,
            List.of(),
            List.of(),
            null,
            null,
            null));
  }

  private static ReplicaHealth replica(Duration healthyFor) {
    return new ReplicaHealth(
        "web",
        1,
        "revision",
        "",
        healthyFor == null ? Health.STARTING : Health.HEALTHY,
        0,
        healthyFor,
        false,
        "",
        null,
        null,
        List.of(),
        new TreeMap<>(),
        "run",
        0,
        false,
        0);
  }
}
