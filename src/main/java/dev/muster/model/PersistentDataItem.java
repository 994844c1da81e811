package dev.muster.model;

import java.util.regex.Pattern;

/**
 * Something on a node that outlives replicas, and that only a purge deletes.
 *
 * @param key a volume's key, or {@code SERVICE.SLOT:TARGET} for an anonymous one, or {@code
 *     SERVICE.SLOT} for a process's data folder
 * @param location a volume's name, or a folder's path
 */
@ExternalName("DataItem")
public record PersistentDataItem(Kind kind, String key, String location) {
  /** What holds the data. */
  public enum Kind {
    VOLUME,
    ANONYMOUS_VOLUME,
    FOLDER
  }

  /** The data of this key that a restore or a move has replaced. */
  public static PersistentDataItem kept(String key, String copy, String folder) {
    return new PersistentDataItem(Kind.FOLDER, key + "@" + copy, folder);
  }

  public boolean isKept() {
    return kind == Kind.FOLDER && key.matches(".*@[0-9a-f]{8}") && location.contains(".muster-");
  }

  /** Whether it is the data folder of one of a process's slots. */
  public boolean isFolderOf(String service) {
    return kind == Kind.FOLDER && key.matches(Pattern.quote(service) + "\\.[0-9]+");
  }

  public boolean isProcessFolder() {
    return kind == Kind.FOLDER && key.matches("[^/]+\\.[0-9]+");
  }

  public boolean isFolderOf(String service, int slot) {
    return kind == Kind.FOLDER && key.equals(service + "." + slot);
  }

  /** For messages, such as {@code the volume data}. */
  public String subject() {
    return kind == Kind.FOLDER ? "the folder " + location : "the volume " + key;
  }
}
