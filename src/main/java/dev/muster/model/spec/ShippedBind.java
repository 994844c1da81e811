package dev.muster.model.spec;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The files of a relative bind, for a node other than the machine that ran {@code up}.
 *
 * @param folder the derived name of its folder on the node
 * @param bundle what goes into it
 * @param file whether the bundle holds one file, and not a folder's content
 * @param seed whether it is data, which is copied once and never overwritten, or configuration
 * @param restored whether it is a copy for the machine that ran {@code up}, whose own folder has
 *     changed since
 */
public record ShippedBind(
    String folder, String bundle, boolean file, boolean seed, boolean restored) {
  public ShippedBind(String folder, String bundle, boolean file, boolean seed) {
    this(folder, bundle, file, seed, false);
  }

  /** Data that comes with a move or a restore, and that starts empty without one. */
  public static ShippedBind carried(String folder) {
    return new ShippedBind(folder, "", false, true);
  }

  /** The key under which a template holds the bundle of a bind's source. */
  public static String templateKey(String source, boolean file) {
    return (file ? "ship-file:" : "ship-folder:") + source;
  }

  /**
   * How each relative bind of a module would be shipped, by its source. One that is written to, and
   * whose long form does not say how, is left out: it cannot be shipped.
   */
  public static SortedMap<String, Mount.Ship> shipModes(ModuleSpec module) {
    Map<String, List<Mount.Bind>> uses =
        module.services().values().stream()
            .flatMap(service -> service.shape().binds().stream())
            .filter(bind -> bind.relative() != null)
            .collect(Collectors.groupingBy(Mount.Bind::source, TreeMap::new, Collectors.toList()));
    SortedMap<String, Mount.Ship> ways = new TreeMap<>();
    uses.forEach((source, binds) -> {
      if (binds.stream().anyMatch(bind -> bind.ship() == Mount.Ship.ONCE)) {
        ways.put(source, Mount.Ship.ONCE);
      } else if (binds.stream().allMatch(Mount.Bind::readOnly)
          || binds.stream().anyMatch(bind -> bind.ship() == Mount.Ship.ALWAYS)) {
        ways.put(source, Mount.Ship.ALWAYS);
      }
    });
    return ways;
  }
}
