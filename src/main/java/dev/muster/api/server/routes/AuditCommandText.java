package dev.muster.api.server.routes;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.ExternalNames;
import dev.muster.model.ModuleId;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.plan.ExecRunOrCopyCommand;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.model.view.ReplicaCommandRequest;
import dev.muster.model.view.UpRequest;
import dev.muster.model.view.WiringChoice;
import dev.muster.model.view.WiringChoiceRequest;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes requests as command lines for the audit log, with names but no secret values. */
final class AuditCommandText {
  private AuditCommandText() {}

  static String of(UpRequest request) {
    return words(
        request.storeOnly() ? "module add" : "up",
        request.template().name(),
        when(request.spread(), "--spread"),
        flags("--on", request.on()),
        when(request.converge(), "--converge"),
        flag("--adopt", request.adopt()),
        of(request.consent()));
  }

  static String of(ModuleId module, OperationRequest request) {
    String details =
        switch (request.operation()) {
          case ModuleOperation.Assign(String node) -> "on " + node;
          case ModuleOperation.Unassign(String node) -> "from " + node;
          case ModuleOperation.Scale scale ->
              scale.counts().entrySet().stream()
                  .map(each -> each.getKey() + "=" + each.getValue())
                  .collect(Collectors.joining(" "));
          case ModuleOperation.Stop stop -> String.join(" ", stop.services());
          case ModuleOperation.Start start -> String.join(" ", start.services());
          case ModuleOperation.Restart restart -> String.join(" ", restart.services());
          case ModuleOperation.Rollback rollback -> flag("--to", rollback.to());
          case ModuleOperation.Set set ->
              words(String.join(" ", set.values().keySet()), flag("--node", set.node()));
          case ModuleOperation.Unset unset ->
              words(String.join(" ", unset.names()), flag("--node", unset.node()));
          case ModuleOperation.RotateGrant(String provision) -> provision;
          case ModuleOperation.Down(boolean purge) -> when(purge, "--purge");
          default -> "";
        };
    return words(
        request.operation() instanceof ModuleOperation.RotateGrant
            ? "grant rotate"
            : verb(request.operation()),
        module.name(),
        details,
        of(request.consent()));
  }

  static String of(WiringChoiceRequest request) {
    String choice =
        switch (request.choice()) {
          case WiringChoice.Pin pin ->
              words(
                  "pin",
                  pin.node(),
                  pin.provision(),
                  pin.fromNode(),
                  requireNonNullElse(pin.module(), ""),
                  flag("--for", pin.consumer()));
          case WiringChoice.Unpin unpin ->
              words("unpin", unpin.node(), unpin.provision(), flag("--for", unpin.consumer()));
          case WiringChoice.GiveSeat give ->
              words("seat give", give.seat(), give.node(), give.module());
          case WiringChoice.FreeSeat(String seat) -> "seat free " + seat;
          case WiringChoice.MeshValues values ->
              words(
                  values.set().isEmpty() ? "unset" : "set",
                  "--mesh",
                  String.join(" ", values.set().keySet()),
                  String.join(" ", values.unset()));
        };
    return words(choice, of(request.consent()));
  }

  static String of(ModuleId module, ReplicaCommandRequest request) {
    String verb =
        switch (request.errand()) {
          case ExecRunOrCopyCommand.Exec _ -> "exec";
          case ExecRunOrCopyCommand.Run _ -> "run";
          case ExecRunOrCopyCommand.CopyIn _ -> "cp into";
          case ExecRunOrCopyCommand.CopyOut _ -> "cp out of";
        };
    return words(
        verb,
        module.name(),
        requireNonNullElse(request.service(), ""),
        flag("--node", request.node()));
  }

  static String of(MeshAdminRequest.LimitOrg request) {
    List<String> on = request.on();
    List<String> networks = request.networks();
    return words(
        request.allowHost() == null ? "" : request.allowHost() ? "--allow-host" : "--no-allow-host",
        on == null ? "" : on.isEmpty() ? "--anywhere" : flags("--on", on),
        networks == null
            ? ""
            : networks.isEmpty() ? "--no-networks" : flags("--allow-network", networks));
  }

  /** A label's value is shown to every viewer, so it is no secret. */
  static String of(String node, MeshAdminRequest.Label request) {
    return Stream.of(
            Stream.of("node label", node),
            request.set().entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()),
            request.remove().stream().map(key -> key + "-"))
        .flatMap(words -> words)
        .collect(Collectors.joining(" "));
  }

  static String words(String... words) {
    return Stream.of(words).filter(word -> !word.isEmpty()).collect(Collectors.joining(" "));
  }

  static String lifting(boolean force, List<String> allow) {
    return words(when(force, "--force"), flags("--allow", allow));
  }

  static String when(boolean given, String flag) {
    return given ? flag : "";
  }

  static String of(DryRunAndOverrides consent) {
    return words(
        lifting(consent.force(), consent.allow()),
        when(consent.leaveData(), "--leave-data"),
        when(consent.keepBindings(), "--keep-bindings"));
  }

  private static String verb(ModuleOperation operation) {
    return ExternalNames.of(operation.getClass()).toLowerCase(Locale.ROOT);
  }

  static String flag(String name, @Nullable Object value) {
    return value == null ? "" : name + " " + value;
  }

  static String flags(String name, List<String> values) {
    return values.stream().map(value -> flag(name, value)).collect(Collectors.joining(" "));
  }
}
