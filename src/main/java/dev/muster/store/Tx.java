package dev.muster.store;

import dev.muster.model.state.Mesh;
import dev.muster.store.table.AuditTable;
import dev.muster.store.table.BackupRestoreTable;
import dev.muster.store.table.BundleTable;
import dev.muster.store.table.ChannelTable;
import dev.muster.store.table.ConditionTable;
import dev.muster.store.table.ControllerTable;
import dev.muster.store.table.CpuMemoryReservationTable;
import dev.muster.store.table.DataTable;
import dev.muster.store.table.DemandTable;
import dev.muster.store.table.DeploymentTable;
import dev.muster.store.table.DerivedNameTable;
import dev.muster.store.table.EnrolmentTable;
import dev.muster.store.table.EventTable;
import dev.muster.store.table.IdempotencyTable;
import dev.muster.store.table.JobTable;
import dev.muster.store.table.MeshAndOrgTable;
import dev.muster.store.table.ModuleTable;
import dev.muster.store.table.NetworkTable;
import dev.muster.store.table.NodePlanTable;
import dev.muster.store.table.NodeTable;
import dev.muster.store.table.OrgTable;
import dev.muster.store.table.PortAndNameClaimTable;
import dev.muster.store.table.ProbationTable;
import dev.muster.store.table.SecretTable;
import dev.muster.store.table.SessionTable;
import dev.muster.store.table.Sql;
import dev.muster.store.table.TaskTable;
import dev.muster.store.table.TokenTable;
import dev.muster.store.table.UndecryptableRows;
import dev.muster.store.table.VersionTable;
import dev.muster.store.table.WiringTable;
import dev.muster.support.AgeKey;

/** The tables, within one transaction. */
public final class Tx {
  private final Sql sql;
  private final Mesh mesh;
  private final AgeKey storeKey;

  Tx(Sql sql, Mesh mesh, AgeKey storeKey) {
    this.sql = sql;
    this.mesh = mesh;
    this.storeKey = storeKey;
  }

  public Mesh mesh() {
    return mesh;
  }

  public MeshAndOrgTable meshes() {
    return new MeshAndOrgTable(sql);
  }

  public UndecryptableRows damage() {
    return new UndecryptableRows(sql);
  }

  public NodeTable nodes() {
    return new NodeTable(sql);
  }

  public EnrolmentTable access() {
    return new EnrolmentTable(sql);
  }

  public ControllerTable controllers() {
    return new ControllerTable(sql, storeKey);
  }

  public OrgTable orgs() {
    return new OrgTable(sql);
  }

  public TokenTable tokens() {
    return new TokenTable(sql);
  }

  public SessionTable sessions() {
    return new SessionTable(sql);
  }

  public AuditTable audit() {
    return new AuditTable(sql);
  }

  public ModuleTable modules() {
    return new ModuleTable(sql, assignments(), deployments());
  }

  public NodePlanTable assignments() {
    return new NodePlanTable(sql, mesh, nodes());
  }

  public DeploymentTable deployments() {
    return new DeploymentTable(sql);
  }

  public ProbationTable probations() {
    return new ProbationTable(sql);
  }

  public VersionTable versions() {
    return new VersionTable(sql);
  }

  public SecretTable secrets() {
    return new SecretTable(sql, storeKey);
  }

  public DerivedNameTable names() {
    return new DerivedNameTable(sql);
  }

  public PortAndNameClaimTable claims() {
    return new PortAndNameClaimTable(sql);
  }

  public BundleTable bundles() {
    return new BundleTable(sql);
  }

  public ConditionTable conditions() {
    return new ConditionTable(sql);
  }

  public EventTable events() {
    return new EventTable(sql);
  }

  public TaskTable tasks() {
    return new TaskTable(sql, nodes());
  }

  public DemandTable demands() {
    return new DemandTable(sql, nodes());
  }

  public WiringTable wiring() {
    return new WiringTable(sql);
  }

  public IdempotencyTable receipts() {
    return new IdempotencyTable(sql);
  }

  public BackupRestoreTable restore() {
    return new BackupRestoreTable(sql, nodes(), storeKey);
  }

  public CpuMemoryReservationTable placement() {
    return new CpuMemoryReservationTable(sql);
  }

  public NetworkTable network() {
    return new NetworkTable(sql, nodes());
  }

  public ChannelTable channels() {
    return new ChannelTable(sql);
  }

  public DataTable data() {
    return new DataTable(sql, mesh, nodes());
  }

  public JobTable jobs() {
    return new JobTable(sql, nodes());
  }
}
