package dev.muster.sim.operator;

import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Words;
import java.time.Duration;
import java.util.List;

/** The modules that the operator has. Each has many versions, some of them broken. */
public enum Kind {
  /** Two replicas behind a front, with settings. */
  WEB(
      """
      x-muster:
        settings: {A: {default: "default-a@V"}, C: {default: "default-c"}@GAINED}
      services:
        web:
          image: @IMAGE
          ports: ["8080:80"]
          environment: {V: "@V", A: "${A}", C: "${C}", B: "${B:-}", @FLAW}
          deploy: {replicas: 2, update_config: {monitor: 3s}}
      """),

  /** A database with a password, which makes a login for each of its consumers. */
  DB(
      """
      x-muster:
        provides:
          sql:
            service: db
            port: 5432
            facts: {login: "${MUSTER_GRANT_USER}:${MUSTER_GRANT_PASSWORD}:${MUSTER_GRANT_NAME}:${MUSTER_NODE}:${MUSTER_HOST}"}
            grant: [grant]
            revoke: [revoke]
            purge: [purge]
      """
          + database("db")),

  /** A second database with the same password. */
  CACHE(database("cache")),

  /** It uses that password, and a login of its own. */
  APP(
      """
      x-muster: {requires: {sql: }}
      services:
        app:
          image: @IMAGE
          environment: {V: "@V", LOGIN: "${SQL_LOGIN}", @FLAW}
          secrets: [pw]
          deploy: {update_config: {monitor: 2s, failure_action: @ON_FAILURE}}
      secrets: {pw: {external: true, x-muster: {on_change: @ON_CHANGE}}}
      """),

  /** Muster places it, and may move it. */
  API(
      """
      services:
        api:
          image: @IMAGE
          environment: {V: "@V", @FLAW}
          deploy: {update_config: {monitor: 2s}}
      """),

  /** The same, with a scheduled job that sometimes outlasts its interval or its timeout. */
  CRON(
      """
      services:
        cron:
          image: @IMAGE
          environment: {V: "@V", @FLAW}
          deploy: {update_config: {monitor: 2s}}
        tick:
          image: @IMAGE
          environment: {DONE_AFTER: @TAKES}
          x-muster: {schedule: {every: 4s, timeout: 6s, retries: 1, overlap: @OVERLAP}}
      """),

  /** Muster places it, and has to leave it there. */
  QUEUE(
      """
      services:
        queue:
          image: @IMAGE
          environment: {V: "@V", @FLAW}
          volumes: [data:/data]
          deploy: {update_config: {monitor: 2s}}
      volumes: {data: }
      """),

  /** It is spread: a database, a migration, replicas behind a port, and one more on each node. */
  SHOP(
      """
      services:
        db: {image: image0, volumes: [data:/data], deploy: {update_config: {monitor: 1s}}}
        migrate:
          image: image0
          environment: {SCHEMA: "@SCHEMA", DONE_AFTER: 700}
          depends_on: {db: {condition: service_healthy}}
          deploy: {update_config: {failure_action: @ON_FAILURE}}
        shop:
          image: @IMAGE
          ports: ["8090:80"]
          environment: {V: "@V", SCHEMA: "@SCHEMA", REPLICAS: "@REPLICAS", @FLAW}
          depends_on: {migrate: {condition: service_completed_successfully}}
          deploy: {replicas: @REPLICAS, update_config: {monitor: 2s}}
        agent: {image: image0, deploy: {mode: global, update_config: {monitor: 1s}}}
      volumes: {data: }
      """),

  /** It has a folder of configuration, which the first node mounts in place. */
  SITE(
      """
      services:
        site:
          image: @IMAGE
          environment: {V: "@V", @FLAW}
          volumes: ["./conf:/conf:ro"]
          deploy: {replicas: 2, update_config: {monitor: 2s}}
      """),
  /** Two providers of one provision, with facts only. */
  CA1(authority()),
  CA2(authority()),

  PROXY(
      """
      x-muster: {requires: {ca: }}
      services:
        proxy:
          image: @IMAGE
          environment: {V: "@V", CA: "${CA_NAME}", @FLAW}
          deploy: {update_config: {monitor: 2s}}
      """);

  /** What is wrong with a version. */
  enum Flaw {
    NONE(""),
    CRASHES_AT_ONCE("DIES_AFTER: 300"),
    CRASHES_JUST_BEFORE_THE_GATE("DIES_AFTER: 1800"),
    UNHEALTHY("CHECK: never"),
    CANNOT_START("START: fails");

    final String variable;

    Flaw(String variable) {
      this.variable = variable;
    }
  }

  public static final Duration TICK = Duration.ofSeconds(4);
  static final int VERSIONS = 4;

  /** The version of {@link #APP} that is paused when it fails. */
  static final int PAUSING = 3;

  private final String text;

  Kind(String text) {
    this.text = text;
  }

  public ModuleId id() {
    return new ModuleId(NameValidator.DEFAULT_ORG, Words.of(this));
  }

  boolean hasData() {
    return text.contains("data:/data");
  }

  boolean floats() {
    return this == API || this == CRON || this == QUEUE;
  }

  String compose(int version, Flaw flaw) {
    return text.replace("@GAINED", version > 1 ? ", B: {default: \"default-b@V\"}" : "")
        .replace("@IMAGE", version == VERSIONS ? "remote" : "image" + version / 2)
        .replace("@ON_CHANGE", version % 2 == 0 ? "restart" : "roll")
        .replace("@ON_FAILURE", version == PAUSING ? "pause" : "rollback")
        .replace("@SCHEMA", Integer.toString(version / 3))
        .replace("@REPLICAS", Integer.toString(version % 3 + 2))
        .replace("@TAKES", List.of("700", "4500", "9000", "1500").get(version - 1))
        .replace("@OVERLAP", List.of("skip", "queue", "skip", "replace").get(version - 1))
        .replace("@FLAW", flaw.variable)
        .replace("@V", Integer.toString(version));
  }

  private static String database(String service) {
    return """
    services:
      %s:
        image: @IMAGE
        environment: {V: "@V", @FLAW}
        volumes: [data:/data]
        secrets: [pw]
        deploy: {update_config: {monitor: 2s}}
    volumes: {data: }
    secrets: {pw: {external: true, x-muster: {on_change: none, rotate: [alter]}}}
    """
        .formatted(service);
  }

  private static String authority() {
    return """
    x-muster:
      provides: {ca: {facts: {name: "${MUSTER_NODE}/${MUSTER_MODULE}/@V"}}}
      seats: {authority: {delivers: [ca]}}
    """;
  }
}
