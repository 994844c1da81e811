package dev.muster.compose.fuzz;

import dev.muster.compose.Generator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the inputs that the fuzzer starts from, into the folder that is its one argument. */
public final class Seeds {
  /** The keys of {@code x-muster}, which the generator leaves out since Compose ignores them. */
  static final String EXTENSIONS =
      """
      x-muster:
        environments:
          live: {name: shop, org: acme, files: [a.yaml], env_files: [a.env], on: [tier=live], any: 2}
        requires: {postgres: {as: DB}}
        provides: {cache: {facts: {url: "cache://here"}}}
      services:
        web:
          image: example/web
          ports: [{target: 80, published: "8080", app_protocol: http, x-muster: {proxy_protocol: true}}]
          healthcheck: {x-muster: {http: 80/ready}}
          x-muster: {deadline: 10m}
          deploy:
            placement: {constraints: [node.role == worker], preferences: [{spread: node.labels.zone}]}
            update_config:
              x-muster:
                canary: {steps: [5, 25], each: 2m, promote: manual}
                errors: {enabled: true, min_errors: 10, min_share: 0.05, factor: 2}
        db:
          image: example/db
          volumes: [data:/data]
          x-muster: {backup: {dump: [dump, --all], restore: "load -", check: [check], grants: true}}
        report:
          image: example/report
          x-muster:
            schedule: {cron: "30 2 1-15/2 jan,jul mon-fri", timezone: Europe/Paris, timeout: 1h, overlap: queue}
        tick:
          image: example/tick
          x-muster: {schedule: {every: 15m, retries: 2, catch_up: 1h, each_node: true}}
        migrate: {image: example/web, x-muster: {job: true}}
      volumes: {data: {}}
      """;

  private Seeds() {}

  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(arguments[0]);
    for (int seed = 0; seed < 200; seed++) {
      Generator generator = new Generator(seed, 0.02 + seed % 10 * 0.01);
      write(
          root.resolve("Reader/" + seed),
          generator.project() + (seed % 2 == 0 ? "" : "\u0001" + generator.override()));
    }
    write(
        root.resolve("Reader/files"),
        """
        include: [a.yaml]
        x-base: &base {image: "i:${A:-x}", env_file: a.env}
        services:
          web:
            <<: *base
            extends: {file: a.yaml, service: base}
            healthcheck:
              x-muster: {http: 80/ready}
          job:
            x-muster: {runtime: process}
            command: |
              run "it"
            secrets: [{source: key, x-muster: {env: KEY}}]
        secrets: {key: {environment: A}}
        \u0001services: {web: {ports: !override ["1:2"], image: !reset null}}
        \u0001services: {base: {build: .}}
        \u0001B="x $A"
        """);
    write(root.resolve("Reader/extensions"), EXTENSIONS);
    write(
        root.resolve("Interpolation/forms"),
        "$A ${A} ${U:-${N}} ${EMPTY-x} ${A:+{y}} ${A?z} $$ $1");
    write(
        root.resolve("EnvFile/forms"),
        "# note\nexport B=1 # note\nC='x\\'y'\nD=\"\\n\\0101${B:-z}\n\"\nE: f\nA\n");
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
