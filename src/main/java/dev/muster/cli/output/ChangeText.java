package dev.muster.cli.output;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.HANDED_BACK;
import static java.util.Objects.requireNonNullElse;

import dev.muster.cli.output.TextPrinter.Span;
import dev.muster.cli.output.TextPrinter.Tone;
import dev.muster.model.ModuleId;
import dev.muster.model.Words;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentDetail;
import dev.muster.model.view.PlanStep;
import dev.muster.model.view.ServiceAddress;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** Prints a change's plan and its verdict. */
public final class ChangeText {
  private ChangeText() {}

  public static void plan(TextPrinter screen, ChangeResult result) {
    if (result.plan().isEmpty()) {
      return;
    }
    SortedSet<String> nodes = new TreeSet<>();
    result.plan().forEach(step -> nodes.addAll(step.nodes()));
    screen.line(
        new Span(Tone.STRONG, "Plan for " + result.module() + " on " + Words.some(nodes) + ":"));
    ChangeResult.RollbackTarget target = result.rollbackTo();
    if (target != null) {
      screen.line(
          "Back to version "
              + target.version()
              + (target.deployment() == null ? "" : ", as in deployment " + target.deployment())
              + ". Settings and secrets stay as they are.");
    }
    Table table = new Table();
    for (PlanStep step : result.plan()) {
      table.add(
          Table.state(step.action()),
          step.service(),
          step.replicas() > 1 ? Words.count(step.replicas(), "replica") : "",
          step.nodes().size() == nodes.size() && step.action() != PlanStep.Action.PUBLISH
              ? ""
              : "on " + Words.some(step.nodes()),
          new Span(Tone.FAINT, String.join(", ", step.reasons())));
    }
    table.print(screen);
    // The plan itself has the counts and the nodes, and names the keys whose values are not shown.
    differences(
        screen,
        result.differences().stream()
            .filter(each ->
                each.service() == null
                    ? each.subject().matches("files? .*|\\d+ more files?")
                    : each.subject().matches("image|ports|command|entrypoint|mount .*"))
            .toList());
  }

  public static void differences(
      TextPrinter screen, List<DeploymentDetail.Difference> differences) {
    for (DeploymentDetail.Difference each : differences) {
      String values =
          each.before() == null && each.after() == null
              ? Words.of(each.kind())
              : requireNonNullElse(each.before(), "none")
                  + " -> "
                  + requireNonNullElse(each.after(), "none");
      screen.line(
          "  "
              + (each.service() == null ? "" : each.service() + ": ")
              + each.subject()
              + ": "
              + values);
    }
  }

  /** {@code done} says what a success means for this command: "is healthy", say. */
  public static void verdict(
      TextPrinter screen, ChangeResult result, ModuleId module, String done) {
    String number = "Deployment " + result.deployment() + " of " + module;
    switch (result.outcome()) {
      case DONE -> screen.line(new Span(Tone.GOOD, module + " " + done + "."));
      case UNCHANGED -> screen.line(module + " is unchanged.");
      case PLANNED -> screen.line("Nothing was changed: this was a dry run.");
      case ACCEPTED ->
          screen.line(
              number + " was accepted. `" + module.command("wait") + "` gives its verdict.");
      case ROLLED_BACK ->
          screen.line(
              new Span(
                  Tone.BAD,
                  number
                      + (result.problems().stream().anyMatch(each -> each.is(HANDED_BACK))
                          ? " failed, and the Compose project was handed back."
                          : " failed, and was rolled back to the version before.")));
      case PAUSED -> screen.line(new Span(Tone.BAD, number + " is paused."));
      case FAILED, REFUSED -> screen.line(new Span(Tone.BAD, number + " did not pass."));
    }
    if (result.outcome() == ChangeOutcome.DONE || result.outcome() == ChangeOutcome.UNCHANGED) {
      Table table = new Table();
      boolean spread = result.addresses().stream().map(ServiceAddress::node).distinct().count() > 1;
      for (ServiceAddress address : result.addresses()) {
        table.add(
            address.service(), spread ? address.node() : "", new Span(Tone.STRONG, address.url()));
      }
      table.print(screen);
    }
  }
}
