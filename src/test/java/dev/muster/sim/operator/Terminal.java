package dev.muster.sim.operator;

import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.load.LoadedModule;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.data.RepositoryAdmin;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.secrets.SecretRequest;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.ModuleState;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.model.view.UpRequest;
import dev.muster.model.view.WiringChoice;
import dev.muster.model.view.WiringChoiceRequest;
import dev.muster.sim.rig.Ask;
import dev.muster.sim.rig.Controllers;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Site;
import dev.muster.world.World;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;

/** Types the operator's commands, and tells the witnesses of each that was not refused. */
final class Terminal {
  /** The flags {@code --on} and {@code --any}. */
  record Where(List<String> on, Integer any) {
    static final Where AS_IT_IS = new Where(List.of(), null);
  }

  private final Rig rig;
  private final Controllers controllers;
  private final Folders folders;
  private int edits;

  Terminal(Rig rig, Controllers controllers, Folders folders) {
    this.rig = rig;
    this.controllers = controllers;
    this.folders = folders;
  }

  /** Changes the files of {@link Kind#SITE}. */
  void edit() {
    int edit = ++edits;
    rig.trace.count("bind edited", "to " + edit);
    rig.tell(witness -> witness.edited(edit));
  }

  boolean up(
      Kind kind,
      int version,
      Kind.Flaw flaw,
      Where where,
      boolean converge,
      DryRunAndOverrides consent) {
    LoadedModule plain = folders.of(kind, version, flaw);
    LoadedModule module = kind == Kind.SITE ? folders.edited(plain, edits) : plain;
    UpRequest request =
        new UpRequest(
            module.template(),
            module.secrets(),
            module.logins(),
            kind == Kind.SITE ? Site.NODES.getFirst() : null,
            where.on(),
            where.any(),
            false,
            false,
            false,
            false,
            converge,
            null,
            null,
            false,
            consent);
    String words =
        "up "
            + kind.id()
            + " version "
            + version
            + " "
            + flaw
            + " "
            + where
            + (converge ? " --converge" : "");
    return ask(
        kind.id(),
        words,
        request,
        consent,
        controller -> {
          module.bundles().forEach(bundle -> World.upload(controller, bundle));
          return controller.changes().up(NameValidator.DEFAULT_ORG, request);
        });
  }

  boolean operate(Kind kind, ModuleOperation operation, DryRunAndOverrides consent) {
    return ask(
        kind.id(),
        operation + " of " + kind.id(),
        operation,
        consent,
        controller ->
            controller.changes().operate(kind.id(), new OperationRequest(operation, consent)));
  }

  boolean choose(WiringChoice choice, DryRunAndOverrides consent) {
    return type(
        choice.toString(),
        consent,
        controller ->
            controller
                .wiring()
                .choose(NameValidator.DEFAULT_ORG, new WiringChoiceRequest(choice, consent))
                .outcome());
  }

  boolean setPassword(String value, DryRunAndOverrides consent) {
    SecretRequest.SetValue request =
        new SecretRequest.SetValue(Records.SECRET.name(), Bytes.of(value), false, consent);
    return type(
        "secret set " + value,
        consent,
        controller ->
            controller.secrets().changes().set(NameValidator.DEFAULT_ORG, request).outcome());
  }

  boolean rollBackPassword(DryRunAndOverrides consent) {
    SecretRequest.Rollback request =
        new SecretRequest.Rollback(Records.SECRET.name(), null, false, consent);
    return type(
        "secret rollback",
        consent,
        controller ->
            controller.secrets().changes().rollback(NameValidator.DEFAULT_ORG, request).outcome());
  }

  void protect() {
    type(
        "data protect",
        DryRunAndOverrides.PLAIN,
        controller -> {
          RepositoryAdmin admin = controller.backups().repositories();
          admin.add(
              null,
              NameValidator.DEFAULT_ORG,
              "vault",
              new DataDocuments.AddRepository("/vault", new TreeMap<>(), false));
          return admin
              .protect(
                  NameValidator.DEFAULT_ORG,
                  new DataDocuments.Protect(null, false, null, null, null, null, false))
              .outcome();
        });
  }

  void backUp(Kind kind) {
    type(
        "data backup " + kind.id(),
        DryRunAndOverrides.PLAIN,
        controller ->
            controller
                .backups()
                .runs()
                .backUp(kind.id(), new DataDocuments.TakeSnapshot(null))
                .outcome());
  }

  void move(Kind kind, String to) {
    DataDocuments.MoveData request =
        new DataDocuments.MoveData(null, null, to, DryRunAndOverrides.PLAIN);
    ask(
        kind.id(),
        "data move " + kind.id() + " --to " + to,
        request,
        request.consent(),
        controller -> controller.backups().transfers().move(kind.id(), request));
  }

  /** With no node, it is restored in place. */
  void restore(Kind kind, String to, boolean undo) {
    DataDocuments.RestoreData request =
        new DataDocuments.RestoreData(
            null, List.of(), null, to, false, undo, DryRunAndOverrides.PLAIN);
    ask(
        kind.id(),
        "data restore " + kind.id() + " --to " + to + (undo ? " --undo" : ""),
        request,
        request.consent(),
        controller -> controller.backups().transfers().restore(kind.id(), request));
  }

  void drain(String node, boolean draining) {
    MeshAdminRequest.Drain request = new MeshAdminRequest.Drain(false);
    type(
        (draining ? "node drain " : "node undrain ") + node,
        DryRunAndOverrides.PLAIN,
        controller ->
            draining
                ? controller.drains().drain(node, request).outcome()
                : controller.drains().undrain(node, request).outcome());
  }

  void setGrace(long seconds) {
    type(
        "node grace " + seconds,
        DryRunAndOverrides.PLAIN,
        controller ->
            controller.drains().setGrace(new MeshAdminRequest.SetGrace(seconds, false)).outcome());
  }

  private boolean ask(
      ModuleId module,
      String words,
      Object request,
      DryRunAndOverrides consent,
      Function<ControllerServices, ChangeResult> command) {
    ModuleState state = controllers.records().modules().get(module);
    String installation = state == null ? "" : state.installation().id();
    int expected =
        state == null
            ? 1
            : state.queue().reversed().stream()
                .findFirst()
                .filter(last -> !last.choosesVersion() && !(request instanceof UpRequest))
                .map(Deployment::number)
                .orElse(state.installation().deployments() + 1);
    return type(
        words,
        consent,
        controller -> {
          rig.tell(witness -> witness.typed(module, consent));
          ChangeOutcome outcome = null;
          int carrier = expected;
          try {
            ChangeResult result = command.apply(controller);
            carrier = requireNonNullElse(result.deployment(), expected);
            outcome = result.outcome();
            return outcome;
          } catch (ProblemException e) {
            outcome =
                e.problems().getFirst().code().equals("outcome-unknown")
                    ? null
                    : ChangeOutcome.REFUSED;
            throw e;
          } finally {
            Ask ask =
                new Ask(
                    module,
                    installation,
                    request,
                    consent,
                    carrier,
                    outcome == ChangeOutcome.ACCEPTED);
            if (outcome != ChangeOutcome.REFUSED && !consent.dryRun()) {
              rig.tell(witness -> witness.asked(ask));
            }
          }
        });
  }

  /** Returns whether it was taken. */
  private boolean type(
      String words,
      DryRunAndOverrides consent,
      Function<ControllerServices, ChangeOutcome> command) {
    rig.trace.note(
        "$ "
            + words
            + (consent.dryRun() ? " --dry-run" : "")
            + (consent.force() ? " --force" : "")
            + (consent.leaveData() ? " --leave-data" : "")
            + (consent.keepBindings() ? " --keep-bindings" : ""));
    return controllers
        .operate(controller -> {
          try {
            ChangeOutcome outcome = command.apply(controller);
            rig.trace.count("answer " + Words.of(outcome), "");
            return outcome.isSuccess();
          } catch (ProblemException e) {
            rig.trace.count("refusal " + e.problems().getFirst().code(), "");
            return false;
          }
        })
        .orElse(false);
  }
}
