package dev.muster.controller;

import dev.muster.controller.changes.DataCopyAdmin;
import dev.muster.controller.changes.ModuleChangeService;
import dev.muster.controller.core.BetweenPassesRunner;
import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.Controller;
import dev.muster.controller.core.LoopHealth;
import dev.muster.controller.network.NetworkAdmin;
import dev.muster.controller.network.NetworkQueries;
import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.nodes.ReportListener;
import dev.muster.controller.notify.ChannelAdmin;
import dev.muster.controller.placement.DrainAdmin;
import dev.muster.controller.query.CascadeVerdicts;
import dev.muster.controller.query.DeploymentDetailsQuery;
import dev.muster.controller.query.DeploymentQueries;
import dev.muster.controller.query.DoctorQuery;
import dev.muster.controller.query.EventQueries;
import dev.muster.controller.query.OverviewQuery;
import dev.muster.controller.query.ReplicaStreams;
import dev.muster.controller.query.StatusQueries;
import dev.muster.controller.query.UsageQueries;
import dev.muster.controller.restore.RestoreLoop;
import dev.muster.controller.secrets.SecretServices;
import dev.muster.controller.state.BundleStore;
import dev.muster.controller.wiring.WiringChangesAndQueries;

/** The controller's parts that the API and daemon call. {@code ControllerAssembly} builds it. */
public record ControllerServices(
    Controller loop,
    BetweenPassesRunner lock,
    ChangeSignal signal,
    LoopHealth loopHealth,
    NodeRegistry registry,
    ReportListener listener,
    NodeCalls calls,
    RestoreLoop restores,
    ChannelAdmin channels,
    BundleStore bundles,
    ModuleChangeService changes,
    DataCopyAdmin data,
    SecretServices secrets,
    WiringChangesAndQueries wiring,
    DrainAdmin drains,
    StatusQueries reports,
    DeploymentQueries deployments,
    CascadeVerdicts verdicts,
    DeploymentDetailsQuery diffs,
    OverviewQuery overviews,
    EventQueries events,
    UsageQueries usage,
    DoctorQuery doctor,
    ReplicaStreams replicaStreams,
    NetworkAdmin networkAdmin,
    NetworkQueries network) {}
