package dev.muster.planner.workload;

import dev.muster.model.Bytes;
import dev.muster.model.jobs.Job;
import dev.muster.model.secrets.SecretVersionReadiness;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.state.ModuleVersion;
import java.util.List;

/** The immutable things that inputs refer to. */
public interface VersionAndSecretLookup {
  ModuleVersion version(int number);

  Bytes secret(SecretVersionRef secret);

  /** The status of the secret that the module calls {@code key}. This may change. */
  SecretVersionReadiness status(String key, SecretVersionRef secret);

  /** The module's scheduled jobs, as they stand now. */
  List<Job> jobs();
}
