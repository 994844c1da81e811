package dev.muster.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.api.ApiPaths;
import dev.muster.cli.session.Session;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** The two words that name a job. */
final class JobName {
  @Parameters(index = "0", paramLabel = "MODULE")
  String module = "";

  @Parameters(index = "1", paramLabel = "SERVICE")
  String service = "";

  String path(Session session) {
    return ApiPaths.module(session.module(module)) + "/jobs/" + encoded(service);
  }

  String outputPath(Session session, @Nullable String run, @Nullable String node) {
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    Optional.ofNullable(run).ifPresent(id -> query.add("run=" + encoded(id)));
    Optional.ofNullable(node).ifPresent(name -> query.add("node=" + encoded(name)));
    return path(session) + "/output" + query;
  }

  private static String encoded(String word) {
    return URLEncoder.encode(word, UTF_8);
  }
}
