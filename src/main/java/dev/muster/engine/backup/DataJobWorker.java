package dev.muster.engine.backup;

import static dev.muster.model.ProblemCode.INTERRUPTED;
import static dev.muster.model.ProblemCode.MODULE_DOWN;
import static dev.muster.model.ProblemCode.NODE_UNREACHABLE;
import static dev.muster.model.ProblemCode.NO_SUCH_DATA;
import static dev.muster.model.ProblemCode.STREAM_BROKEN;

import dev.muster.engine.data.DataLossGuard;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.runtime.DataTools;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.support.Failures;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does one job, off the engine's loop. */
public record DataJobWorker(
    DataTools tools,
    DataLossGuard guard,
    Function<ResourceOwner, Optional<OrderWithEarlierPlans>> orders,
    Consumer<ModuleWorkload> fetchImagesAndFiles) {
  private static final Logger LOG = LoggerFactory.getLogger(DataJobWorker.class);

  /** Never throws. With {@code first}, a repository that does not exist is made. */
  NodeDataReport.Result perform(DataJob job, boolean first) {
    Snapshot taken = null;
    try {
      switch (job.work()) {
        case DataJob.BackUp work -> taken = backUp(job.owner(), work, first);
        case DataJob.Verify work -> tools.verify(workloadOf(job.owner()), work);
        case DataJob.Prune work -> tools.prune(job.owner(), work);
        case DataJob.RestoreGrant work -> {
          taken =
              backUp(
                  job.owner(),
                  new DataJob.BackUp(work.from().repository(), Snapshot.Reason.RESTORE),
                  false);
          tools.restoreGrant(workloadOf(job.owner()), work);
        }
        case DataJob.Fill(DataJob.Copy copy) -> {
          fetchImagesAndFiles.accept(copy.draft());
          tools.fill(copy);
        }
        case DataJob.Swap(DataJob.Copy copy) ->
            guard.replace(job.owner(), copy.items(), () -> tools.swap(copy));
      }
      return new NodeDataReport.Result(job.id(), true, null, taken);
    } catch (RuntimeException | StackOverflowError | LinkageError e) {
      Problem cause =
          Failures.problems("work on the data of " + job.owner().module(), e).getFirst();
      if (e instanceof ProblemException) {
        LOG.warn("work on the data of {} failed: {}", job.owner().module(), cause.message());
      } else {
        LOG.error("work on the data of {} failed", job.owner().module(), e);
      }
      boolean passing =
          cause.is(STREAM_BROKEN, NODE_UNREACHABLE, INTERRUPTED) && job.copy().isPresent();
      return new NodeDataReport.Result(job.id(), !passing, cause, taken);
    }
  }

  /** Returns whether all was removed. */
  boolean tidy(List<String> copies, List<ResourceOwner> scratch) {
    try {
      scratch.forEach(tools::removeScratch);
      tools
          .keepOnly(copies)
          .forEach((owner, gone) ->
              guard.forget(owner, each -> !each.inUse() && gone.contains(each.item())));
      return true;
    } catch (RuntimeException e) {
      LOG.warn("cannot tidy up after work on data: {}", Failures.reason(e));
      return false;
    }
  }

  /** A snapshot without a volume that is lost would pass for a good one. */
  private Snapshot backUp(ResourceOwner owner, DataJob.BackUp work, boolean first) {
    ModuleWorkload workload = workloadOf(owner);
    workload.services().values().forEach(service -> guard.requireData(owner, service));
    Snapshot taken = tools.backUp(workload, work, first);
    if (taken.items().isEmpty()) {
      throw Problem.of(NO_SUCH_DATA, "the module has no data there").exception();
    }
    return taken;
  }

  private ModuleWorkload workloadOf(ResourceOwner owner) {
    return orders
        .apply(owner)
        .map(held -> held.current().workload())
        .filter(each -> !each.services().isEmpty())
        .orElseThrow(() -> Problem.of(MODULE_DOWN, "the module does not run there").exception());
  }
}
