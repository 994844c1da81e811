package dev.muster.engine.runtime;

import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.report.NodeUsage;
import dev.muster.model.report.PrunedItem;
import java.util.List;
import java.util.Map;

/** Watches the node's disks, and removes the images that Muster no longer needs. */
public interface DiskUpkeep {

  /** What the disks are nearly out of. Never blocks. */
  List<String> shortages();

  /** Takes what each assignment runs, and whether it has passed with that. Never blocks. */
  void follow(Map<ModuleWorkload, Boolean> assignments);

  NodeUsage usage();

  /** Keeps only the images of each service's last few versions. */
  List<PrunedItem> prune(boolean dryRun);
}
