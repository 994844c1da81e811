package dev.muster.engine.network;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Muster's table in nftables. It is replaced whole, in one transaction. */
final class RuleTable {
  /** See {@link RulesetGeneration}. */
  interface Generation {
    int read() throws IOException;
  }

  private final NetworkTools tools;
  private final Generation generation;
  private final String table;
  private String applied = "";
  private @Nullable String listed;
  private boolean removed;

  RuleTable(NetworkTools tools, String name, Generation generation) {
    this.generation = generation;
    this.tools = tools;
    this.table = "table inet " + name;
  }

  /** With {@code verify}, it also puts back what someone has flushed or changed. */
  void apply(String chains, boolean verify) throws IOException {
    if (!chains.equals(applied) || (verify && !list().equals(listed))) {
      applied = "";
      removed = false;
      int before = generation.read();
      // Deleting the table would unhook its chains for a moment.
      tools.feed(
          table + "\nflush " + table + "\n" + table + " {\n" + chains + "}\n", "nft", "-f", "-");
      String listing = list();
      // After another's change, the listing may be of a table that is flushed already.
      listed = generation.read() == before + 1 ? listing : null;
      applied = chains;
    }
  }

  void remove() throws IOException {
    if (removed) {
      return;
    }
    applied = "";
    tools.feed(table + "\ndelete " + table + "\n", "nft", "-f", "-");
    removed = true;
  }

  private String list() throws IOException {
    return tools.attempt("", "nft", "--stateless", "list " + table).output();
  }
}
