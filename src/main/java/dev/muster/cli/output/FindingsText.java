package dev.muster.cli.output;

import dev.muster.model.report.DoctorFinding;
import java.util.List;

/** Prints the findings of a check. */
public final class FindingsText {
  private FindingsText() {}

  public static void print(TextPrinter screen, List<DoctorFinding> findings) {
    Table table = new Table();
    for (DoctorFinding finding : findings) {
      table.add(Table.state(finding.level()), finding.subject(), finding.message());
      if (finding.hint() != null) {
        table.add("", "", finding.hint());
      }
    }
    table.print(screen);
  }
}
