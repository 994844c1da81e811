package dev.muster.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.testbed.Commands;
import dev.muster.testbed.Commands.Result;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher's own logic, in a small checkout with stand-ins for Maven and the JDK. */
class LauncherTest {
  private static final String MAVEN =
      """
      echo built >>../builds
      ls -l /proc/$$/fd >../descriptors
      ! grep BROKEN src/main/* || exit 1
      sleep .2
      mkdir -p .build/maven/lib && cat src/main/* >.build/maven/lib/muster.jar
      """;
  private static final String JAVA =
      """
      for word; do case $word in
        *.Repacking) exit ;;
        -XX:AOTCacheOutput=*) [ -z "$NO_TRAINING" ] && echo cache >"${word#*=}"; exit ;;
        */lib/\\*) cat "${word%?}muster.jar" ;;
      esac; done
      printf '<%s>' "$LC_ALL" "$MUSTER_CALLER_LC_ALL" "$PWD" "$@"
      """;

  @TempDir Path temp;
  private Path root;
  private final Map<String, String> environment = new HashMap<>();

  @BeforeEach
  void makeCheckout() throws IOException {
    root = Files.createDirectories(temp.resolve("a checkout"));
    Commands.output("cp", "-r", "muster", "scripts", "packaging", "pom.xml", root.toString());
    Files.createDirectories(root.resolve("src/main"));
    source("Main", "one");
    program(temp.resolve("bin/mvn"), MAVEN);
    environment.put("PATH", temp.resolve("bin") + ":/usr/bin:/bin");
    environment.put("MUSTER_JAVA_HOME", "");
    environment.put("JAVA_HOME", jdk("25.0.1").toString());
  }

  @Test
  void argumentsFolderAndLocaleArriveThroughALink() throws IOException {
    Path link = Files.createSymbolicLink(temp.resolve("link"), root.resolve("muster"));
    environment.put("LC_ALL", "POSIX");

    Result result = run("env", "-C", "/usr", link.toString(), "a b", "", "*");

    assertThat(result.orFail())
        .startsWith("one<C.UTF-8><=POSIX></usr>")
        .contains("-XX:AOTCache=", "-Dmuster.build=")
        .endsWith("<dev.muster.Main><a b><><*>");
    assertThat(result.err()).contains("building");
  }

  @Test
  void aCommandEndsWithoutWaitingForThreadsInSystemCalls() {
    assertThat(muster().orFail()).contains("<-XX:UserThreadWaitAttemptsAtExit=0>");
  }

  @Test
  void itBuildsAfterAnEditARestoreOrADeletionAndOtherwiseNot() throws IOException {
    muster().orFail();
    assertThat(muster().err()).isEmpty();

    Files.setLastModifiedTime(source("Other", "two"), FileTime.fromMillis(0));
    assertThat(muster().orFail()).startsWith("onetwo<");
    Files.delete(root.resolve("src/main/Main"));
    assertThat(muster().orFail()).startsWith("two<");
    assertThat(Files.readAllLines(temp.resolve("builds"))).hasSize(3);
  }

  @Test
  void racingCommandsBuildOnceAndLeakNoLock() throws IOException {
    String race = "\"$0\" & \"$0\" & \"$0\"; wait";

    String out = run("sh", "-c", race, root.resolve("muster").toString()).orFail();

    assertThat(out.split("dev.muster.Main", -1)).hasSize(4);
    assertThat(temp.resolve("builds")).hasContent("built");
    assertThat(temp.resolve("descriptors")).content().doesNotContain("/lock");
  }

  @Test
  void aFailedBuildShowsItsCauseAndRunsNoOldCode() throws IOException {
    muster().orFail();
    source("Main", "BROKEN here");

    Result result = muster();

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("BROKEN here", "the build failed");
  }

  @Test
  void failedTrainingOnlyCostsTheCache() {
    environment.put("NO_TRAINING", "yes");

    assertThat(muster().orFail()).startsWith("one<").doesNotContain("AOTCache");
  }

  @Test
  void anOldBuildIsPrunedOnceNothingUsesIt() throws IOException {
    Path first = buildOf("first");
    try (InputStream jar = Files.newInputStream(first.resolve("lib/muster.jar"))) {
      buildOf("second");
      Files.setLastModifiedTime(first, FileTime.fromMillis(0));
      buildOf("third");
      assertThat(first.resolve("lib/muster.jar")).hasBinaryContent(jar.readAllBytes());
    }
    buildOf("fourth");
    assertThat(first).doesNotExist();
  }

  @Test
  void anOldJdkIsPassedOverUnlessItWasAskedFor() throws IOException {
    String old = jdk("17.0.15").toString();
    environment.put("PATH", jdk("26-ea").resolve("bin") + ":" + environment.get("PATH"));
    environment.put("JAVA_HOME", old);
    muster().orFail();
    assertThat(root.resolve(".build/26-ea.current")).exists();

    environment.put("MUSTER_JAVA_HOME", old);
    assertThat(muster().err()).contains(old, "not a JDK 25");
  }

  @Test
  void withoutMavenItSaysWhatToInstall() throws IOException {
    Files.delete(temp.resolve("bin/mvn"));
    for (String tool : List.of("cat", "flock", "mkdir")) {
      String found = Commands.output("sh", "-c", "command -v " + tool);
      Commands.output("cp", found, temp.resolve("bin").toString());
    }
    environment.put("PATH", temp.resolve("bin").toString());

    assertThat(muster().err()).contains("apt install maven");
  }

  private Path buildOf(String content) throws IOException {
    source("Main", content);
    muster().orFail();
    return Path.of(Files.readString(root.resolve(".build/25.0.1.current")).strip());
  }

  private Result muster() {
    return run(root.resolve("muster").toString());
  }

  private Result run(String... command) {
    return Commands.run(List.of(command), environment, "", Commands.LIMIT);
  }

  private Path source(String name, String content) throws IOException {
    return Files.writeString(root.resolve("src/main").resolve(name), content);
  }

  private Path jdk(String version) throws IOException {
    Path home = temp.resolve(version);
    program(home.resolve("bin/java"), JAVA);
    program(home.resolve("bin/javac"), "");
    program(home.resolve("bin/jar"), "");
    Files.writeString(home.resolve("release"), "OS=\"Linux\"\nJAVA_VERSION=\"" + version + "\"\n");
    return home;
  }

  private static void program(Path file, String script) {
    Commands.writeProgram(file, "#!/bin/sh\n" + script);
  }
}
