package dev.muster.planner.wiring.binding;

import dev.muster.model.NameValidator;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.WiringChoice;
import java.util.List;
import java.util.stream.IntStream;

/** A printed fix, as the command line would read it. */
public record Typed(WiringChoice choice, DryRunAndOverrides consent) {
  public static Typed of(String fix) {
    List<String> words = List.of(fix.split(" "));
    String consumer = words.contains("--for") ? words.get(words.indexOf("--for") + 1) : null;
    WiringChoice choice =
        switch (words.get(1)) {
          case "pin" ->
              new WiringChoice.Pin(
                  words.get(2), words.get(3), words.get(4), words.get(5), consumer);
          case "unpin" -> new WiringChoice.Unpin(words.get(2), words.get(3), consumer);
          case "seat" ->
              words.get(2).equals("give")
                  ? new WiringChoice.GiveSeat(words.get(3), words.get(4), words.get(5))
                  : new WiringChoice.FreeSeat(words.get(3));
          default -> throw new AssertionError("not a choice: " + fix);
        };
    return new Typed(
        choice,
        new DryRunAndOverrides(
            false,
            words.contains("--force"),
            words.contains("--leave-data"),
            false,
            IntStream.range(1, words.size())
                .filter(at -> words.get(at - 1).equals("--allow"))
                .mapToObj(words::get)
                .toList(),
            fix));
  }

  public static String org(String fix) {
    return fix.contains("--org ")
        ? fix.replaceFirst(".*--org (\\S+).*", "$1")
        : NameValidator.DEFAULT_ORG;
  }
}
