package dev.muster.bench;

import dev.muster.support.SafeFiles;
import dev.muster.system.Muster;
import dev.muster.system.fleet.Fleet;
import dev.muster.system.fleet.Machine;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerRelease;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Times backups and restores beside restic alone, and a database's move beside rsync alone. */
public final class DataBenchmark {
  private static final int ROUNDS = 3;
  private static final String FILES =
      """
      services:
        app:
          image: %s
          command: [sleep, "86400"]
          volumes: [data:/data]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      volumes: {data: }
      """
          .formatted(TestImages.BUSYBOX);
  private static final String WRITER =
      """
      x-muster: {requires: {postgres: {as: DB}}}
      services:
        app:
          image: %s
          command: [sh, -c, 'while sleep 0.05; do while echo "INSERT INTO beats VALUES (now()); UPDATE big SET n = n + 1 WHERE i = (SELECT (random() * 500000)::int);"; do sleep 0.02; done | psql -Xq -v ON_ERROR_STOP=1 "$$URL"; done']
          environment: {URL: '${DB_URL}', PGCONNECT_TIMEOUT: 2}
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      """
          .formatted(TestImages.POSTGRES);

  private DataBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createTempDirectory("data");
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      fleet.serve(fleet.core(), "--node", Fleet.CORE);
      Stream.of(Fleet.EAST, Fleet.WEST)
          .forEach(name -> fleet.join(fleet.add(name, DockerRelease.CURRENT)));
      if (!List.of(arguments).contains("move")) {
        backups(fleet, folder);
      }
      if (!List.of(arguments).contains("backup")) {
        move(fleet, folder);
      }
    }
  }

  private static void backups(Fleet fleet, Path folder) throws IOException {
    Muster muster = fleet.muster();
    Machine east = fleet.machine(Fleet.EAST);
    try (TestS3 s3 = new TestS3(fleet.addApart("s3").host(), folder.resolve("s3"))) {
      muster.runWithInput(TestS3.LOGIN, "repo", "add", "vault", s3.repository()).expect(0);
      muster.up("files", FILES, "--on", Fleet.EAST).expect(0);
      String data = volumeOn(east, "files");
      Consumer<String> restic =
          command ->
              east.host()
                  .run(
                      "sh",
                      "-aec",
                      TestS3.LOGIN
                          + "RESTIC_PASSWORD=peer RESTIC_CACHE_DIR="
                          + folder
                          + "/cache RESTIC_REPOSITORY="
                          + s3.repository()
                          + "/peer\n"
                          + command)
                  .orFail();
      restic.accept("restic init");
      muster.ok("data", "backup", "files");
      Sheet sheet =
          new Sheet(
              "Work", "Muster", "restic alone", "Muster ÷ restic", "The engine's peak memory");
      for (int mebibytes : List.of(1, 1_024)) {
        List<Samples> times = Stream.generate(Samples::new).limit(6).toList();
        for (int round = 0; round < ROUNDS; round++) {
          // New content each time, of which a quarter compresses away.
          east.host()
              .run(
                  "sh",
                  "-ec",
                  "cd $0; rm -f *; openssl rand -base64 $(($1 * 774000)) | split -b 1M -a 4;  sync",
                  data,
                  "" + mebibytes)
              .orFail();
          times.get(0).time(() -> muster.ok("data", "backup", "files"));
          Commands.output("sync");
          times.get(1).time(() -> restic.accept("restic backup --quiet " + data));
          Commands.output("sync");
          times.get(4).time(() -> muster.ok("data", "backup", "files"));
          Commands.output("sync");
          times.get(5).time(() -> restic.accept("restic backup --quiet " + data));
          times.get(2).time(() -> muster.ok("data", "restore", "files"));
          times
              .get(3)
              .time(() ->
                  restic.accept(
                      "restic restore --quiet latest --target "
                          + folder
                          + "/out; sync -f "
                          + folder));
          SafeFiles.deleteTree(folder.resolve("out"));
        }
        for (int work : List.of(0, 2, 4)) {
          sheet.row(
              List.of("Back up %d MiB", "Restore %d MiB", "Back up %d MiB that has not changed")
                  .get(work / 2)
                  .formatted(mebibytes),
              times.get(work),
              times.get(work + 1),
              Sheet.ratio(times.get(work).median(), times.get(work + 1).median()),
              peakMemory(east));
        }
      }
      System.out.println(sheet);
      muster.ok("down", "files", "--purge");
    }
  }

  private static void move(Fleet fleet, Path folder) throws IOException {
    Muster muster = fleet.muster();
    Stream.of(Fleet.CORE, Fleet.EAST, Fleet.WEST)
        .forEach(node -> TestImages.postgres(fleet.machine(node).docker()));
    muster.ok("set", "--force", "postgres", "POSTGRES_IMAGE=" + TestImages.POSTGRES);
    muster.ok("up", "catalog:postgres", "--on", Fleet.EAST);
    muster.up("writer", WRITER, "--on", Fleet.CORE).expect(0);
    sql(
        muster,
        """
        CREATE TABLE beats (at timestamptz);
        CREATE TABLE big AS SELECT i, 0 AS n,
          repeat((SELECT string_agg(md5(i || '-' || j), '') FROM generate_series(1, 28) j), 2)
          FROM generate_series(1, 500000) i;
        CREATE INDEX ON big (i)\
        """);
    sql(muster, "VACUUM big");
    muster.ok("exec", "postgres", "db", "psql", "-U", "postgres", "-c", "CHECKPOINT");
    System.out.println(
        "With no limit on the links:\n" + moves(fleet, folder, Fleet.EAST, Fleet.WEST));
    for (String node : List.of(Fleet.CORE, Fleet.EAST, Fleet.WEST)) {
      fleet
          .machine(node)
          .host()
          .run("sh", "-c", "tc qdisc add dev eth0 root tbf rate 1gbit burst 1mb latency 20ms")
          .orFail();
    }
    System.out.println("At 1 Gbit/s:\n" + moves(fleet, folder, Fleet.WEST, Fleet.EAST));
  }

  private static Sheet moves(Fleet fleet, Path folder, String first, String second)
      throws IOException {
    Muster muster = fleet.muster();
    Samples restartGap = new Samples();
    Samples moveGap = new Samples();
    Samples moves = new Samples();
    Samples copies = new Samples();
    for (int round = 0; round < ROUNDS; round++) {
      Machine from = fleet.machine(round % 2 == 0 ? first : second);
      Machine to = fleet.machine(round % 2 == 0 ? second : first);
      restartGap.add(longestGap(muster, () -> muster.ok("restart", "postgres")));
      String data = volumeOn(from, "postgres");
      System.out.println("The database has " + Commands.output("du", "-sh", data).split("\\s")[0]);
      rsync(from, to, data, folder, copies);
      moveGap.add(
          longestGap(
              muster,
              () -> moves.time(() -> muster.ok("data", "move", "postgres", "--to", to.name()))));
      muster.ok("data", "rm", "postgres", "data", "--node", from.name());
    }
    Sheet sheet = new Sheet("What", "Figure");
    sheet.row("The whole move", moves);
    sheet.row("`rsync` alone, straight between the nodes", copies);
    sheet.row("Move ÷ `rsync`", Sheet.ratio(moves.median(), copies.median()));
    sheet.row("No write succeeds in a move for", moveGap);
    sheet.row("The same in a `restart`", restartGap);
    sheet.row("The engine's peak memory", peakMemory(fleet.machine(Fleet.WEST)));
    return sheet;
  }

  private static void rsync(Machine from, Machine to, String data, Path folder, Samples times)
      throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("rsyncd.conf"),
            "reverse lookup = no\n[data]\nuid = 0\npath = " + data + "\n");
    Process server =
        Commands.start(
            Commands.join(
                from.host().prefix(), "rsync", "--daemon", "--no-detach", "--config=" + config),
            folder.resolve("rsyncd.log"));
    Muster.eventually().until(() -> to.host().run("rsync", from.address() + "::").exit() == 0);
    Commands.output("sync");
    times.time(() ->
        to.host()
            .run(
                "sh",
                "-ec",
                "rsync -aHAXS $0::data/ $1 || [ $? = 24 ]; sync -f $1",
                from.address(),
                folder + "/copy")
            .orFail());
    Commands.stop(server);
    SafeFiles.deleteTree(folder.resolve("copy"));
    Commands.output("sync");
  }

  private static Duration longestGap(Muster muster, Runnable work) {
    sql(muster, "DELETE FROM beats");
    Muster.eventually().until(() -> !sql(muster, "SELECT count(*) FROM beats").equals("0"));
    work.run();
    Muster.eventually()
        .ignoreExceptions()
        .until(() -> sql(muster, "SELECT now() - max(at) < '0.2s' FROM beats").equals("t"));
    return Duration.ofMillis(
        Long.parseLong(
            sql(
                muster,
                "SELECT (max(gap) * 1000)::int FROM (SELECT extract(epoch FROM at - lag(at) OVER (ORDER BY at)) AS gap FROM beats) gaps")));
  }

  private static String sql(Muster muster, String statement) {
    return muster
        .ok("exec", "writer", "app", "sh", "-c", "psql -XAtq \"$URL\" -c \"$0\"", statement)
        .out()
        .strip();
  }

  private static String volumeOn(Machine machine, String module) {
    return machine
        .docker()
        .docker(
            "volume", "ls", "--filter", "name=^" + module + "-data", "--format", "{{.Mountpoint}}");
  }

  private static String peakMemory(Machine machine) {
    return Long.parseLong(
                Commands.output(
                    "awk",
                    "/VmHWM/ {print $2}",
                    "/proc/" + machine.daemon().handle().pid() + "/status"))
            / 1_024
        + " MiB";
  }
}
