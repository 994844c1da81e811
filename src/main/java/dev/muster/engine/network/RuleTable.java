package dev.muster.engine.network;

import java.io.IOException;

/** Muster's table in nftables. It is replaced whole, in one transaction. */
final class RuleTable {
  private final NetworkTools tools;
  private final String table;
  private String applied = "";
  private String listed = "";
  private boolean removed;

  RuleTable(NetworkTools tools, String name) {
    this.tools = tools;
    this.table = "table inet " + name;
  }

  /** With {@code verify}, it also puts back what someone has flushed or changed. */
  void apply(String chains, boolean verify) throws IOException {
    if (!chains.equals(applied) || (verify && !list().equals(listed))) {
      applied = "";
      removed = false;
      // Deleting the table would unhook its chains for a moment.
      tools.feed(
          table + "\nflush " + table + "\n" + table + " {\n" + chains + "}\n", "nft", "-f", "-");
      listed = list();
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
