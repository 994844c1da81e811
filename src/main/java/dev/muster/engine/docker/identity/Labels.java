package dev.muster.engine.docker.identity;

import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Writes and reads the labels that identify resources, which are never found by name. */
public final class Labels {
  /** A digest of the resource's definition, which shows when it is out of date. */
  public static final String DEFINITION = "dev.muster.definition";

  public static final String KEY = "dev.muster.key";

  /** Random, so that a recreated volume cannot be mistaken for the previous one. */
  public static final String VOLUME_ID = "dev.muster.volume-id";

  /** On a container that was made without its service's name on its networks. */
  public static final String UNNAMED = "dev.muster.unnamed";

  /** On a network whose services' names Muster answers, with one address each. */
  public static final String NAMED = "dev.muster.named";

  static final String SLOT = "dev.muster.slot";
  static final String REVISION = "dev.muster.revision";

  private static final String MESH = "dev.muster.mesh";
  private static final String NODE = "dev.muster.node";
  private static final String ORG = "dev.muster.org";
  private static final String MODULE = "dev.muster.module";
  private static final String INSTALLATION = "dev.muster.installation";
  private static final String KIND = "dev.muster.kind";

  private Labels() {}

  /** Selects all that belongs to a node. */
  public static Map<String, String> allOf(String mesh, String node) {
    return Map.of(MESH, mesh, NODE, node);
  }

  /** Selects every replica of a node. */
  public static Map<String, String> replicasOf(String mesh, String node) {
    return Map.of(MESH, mesh, NODE, node, KIND, ResourceKind.REPLICA.label());
  }

  /** Selects an owner's resources of one kind. */
  public static Map<String, String> of(ResourceOwner owner, ResourceKind kind) {
    return Map.of(
        MESH, owner.mesh(),
        NODE, owner.node(),
        ORG, owner.module().org(),
        MODULE, owner.module().name(),
        INSTALLATION, owner.installation(),
        KIND, kind.label());
  }

  /** The labels for a new resource: the user's, and Muster's, which the user cannot override. */
  public static SortedMap<String, String> make(
      Map<String, String> users,
      ResourceOwner owner,
      ResourceKind kind,
      String key,
      String definition) {
    SortedMap<String, String> labels = new TreeMap<>(users);
    labels.putAll(of(owner, kind));
    labels.put(KEY, key);
    labels.put(DEFINITION, definition);
    return labels;
  }

  public static boolean match(Map<String, String> labels, Map<String, String> selector) {
    return labels.entrySet().containsAll(selector.entrySet());
  }

  public static Optional<ResourceOwner> owner(Map<String, String> labels) {
    String mesh = labels.get(MESH);
    String node = labels.get(NODE);
    String org = labels.getOrDefault(ORG, "");
    String module = labels.getOrDefault(MODULE, "");
    String installation = labels.get(INSTALLATION);
    if (mesh == null || node == null || installation == null) {
      return Optional.empty();
    }
    return NameValidator.isValid(org) && NameValidator.isValid(module)
        ? Optional.of(new ResourceOwner(mesh, node, new ModuleId(org, module), installation))
        : Optional.empty();
  }

  public static boolean belongTo(Map<String, String> labels, ResourceOwner owner) {
    return owner(labels).filter(owner::equals).isPresent();
  }

  /** Describes the owner of a resource that is not {@code asker}'s, to follow "it belongs to". */
  public static String holder(Map<String, String> labels, ResourceOwner asker) {
    ResourceOwner owner = owner(labels).orElse(null);
    if (owner == null) {
      String project = labels.get("com.docker.compose.project");
      return project == null ? "something other than Muster" : "the Compose project " + project;
    }
    if (!owner.mesh().equals(asker.mesh()) || !owner.node().equals(asker.node())) {
      return "another Muster on this Docker engine";
    }
    if (!owner.module().org().equals(asker.module().org())) {
      return "a module of another org";
    }
    return owner.module().equals(asker.module())
        ? "an earlier installation of this module"
        : "the module " + owner.module();
  }

  /** The problem to report when a resource with these labels has a name that we need. */
  public static Problem foreign(
      String what, String name, Map<String, String> labels, ResourceOwner asker) {
    return Problem.of(
        ProblemCode.of("foreign-" + what),
        "the " + what + " " + name + " exists already, and belongs to " + holder(labels, asker));
  }
}
