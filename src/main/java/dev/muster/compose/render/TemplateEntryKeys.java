package dev.muster.compose.render;

import dev.muster.model.Digests;
import java.util.List;

/** The keys under which loading stores a template's notes, bundles and variables for rendering. */
public final class TemplateEntryKeys {
  public static final String HOME = "home";
  public static final String MODULE = "module";

  private TemplateEntryKeys() {}

  public static String context(Bundler.Context context) {
    return "context:" + Digests.ofParts(context.folder(), context.dockerfile(), context.inline());
  }

  public static String dockerfile(Bundler.Context context) {
    return context(context) + ":dockerfile";
  }

  public static String buildKit(Bundler.Context context) {
    return context(context) + ":buildkit";
  }

  /** The note holds the agent's socket, or nothing where the user has no agent. */
  public static String sshAgent(String service, String id) {
    return "ssh-agent:" + service + ":" + id;
  }

  /** The note holds the value that {@code set} had stored for a variable that the folder lacks. */
  public static String setting(String name) {
    return "setting:" + name;
  }

  /** The note holds a {@link Bundler.FileAccess}, as three numbers. */
  public static String secretAccess(String secret) {
    return "secret-access:" + secret;
  }

  public static String folder(String path) {
    return "folder:" + path;
  }

  /** A variable of an included project. Its env files are not kept whole, as they hold secrets. */
  public static String variable(List<String> envFiles, String name) {
    return String.join(":", envFiles) + "#" + name;
  }

  /** The path of a bundle's folder or file as the module writes it. Empty for a build's context. */
  public static String shownPath(String bundleKey, String directory) {
    String path =
        bundleKey.contains(":/") ? bundleKey.substring(bundleKey.indexOf(":/") + 1) : directory;
    return path.equals(directory)
        ? ""
        : path.startsWith(directory + "/") ? path.substring(directory.length() + 1) : path;
  }

  public static boolean isVariable(String key) {
    return key.matches(".*#[\\w.-]+");
  }
}
