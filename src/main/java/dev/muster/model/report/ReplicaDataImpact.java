package dev.muster.model.report;

/**
 * What a replica that ran may have done to data.
 *
 * @param code see {@link dev.muster.model.plan.ServicePlan#code}
 * @param oneShot whether it ran as a job
 * @param served whether it has ever been healthy, and so may have been sent requests
 */
public record ReplicaDataImpact(String code, boolean stateful, boolean oneShot, boolean served) {}
