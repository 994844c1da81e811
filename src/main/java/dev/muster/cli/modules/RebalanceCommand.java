package dev.muster.cli.modules;

import static dev.muster.model.ProblemCode.NOT_SPREAD;
import static java.util.Objects.requireNonNull;

import dev.muster.api.ApiPaths;
import dev.muster.cli.change.ChangeCommand;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.session.Session;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.Listings;
import dev.muster.model.view.ModuleOperation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Show and make the moves that even out the replicas of spread modules.")
public final class RebalanceCommand extends ChangeCommand {
  @Parameters(arity = "0..1", paramLabel = "MODULE", description = "Only this one.")
  @Nullable String module;

  public RebalanceCommand(Session session) {
    super(session);
  }

  /** One after another, so that each sees where the others have gone. */
  @Override
  public Integer call() {
    if (module != null) {
      return super.call();
    }
    List<ChangeResult> results = new ArrayList<>();
    for (Listings.ModuleRow row :
        session
            .api()
            .get(ApiPaths.org(session.org()) + "/modules", Listings.Modules.class)
            .modules()) {
      if (row.spread() != null && !row.nodes().isEmpty()) {
        module = row.name();
        try {
          results.add(carryOut());
        } catch (ProblemException.Refusal e) {
          ProblemText.warnings(session.err(), e.problems());
          results.add(
              ChangeResult.of(ChangeOutcome.FAILED, new ModuleId(row.org(), row.name()), null)
                  .ended(ChangeOutcome.FAILED, e.problems()));
        }
      }
    }
    if (results.isEmpty()) {
      throw Problem.of(NOT_SPREAD, "no module is spread, so there are no replicas to even out")
          .withHint("Run `muster up --spread` on a folder.")
          .exception();
    }
    ChangeResult worst =
        Collections.max(
            results,
            Comparator.comparing((ChangeResult each) -> !each.problems().isEmpty())
                .thenComparing(each -> each.outcome() != ChangeOutcome.UNCHANGED));
    results.remove(worst);
    return end(worst.withRelated(results));
  }

  @Override
  protected ChangeResult request() {
    return operate(requireNonNull(module), new ModuleOperation.Rebalance());
  }

  @Override
  protected String done() {
    return "is evenly spread";
  }
}
