package dev.muster.controller.state;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.model.ResourceOwner;
import dev.muster.model.data.TransferPart;
import dev.muster.model.secrets.RotateHookLocation;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.state.TransferProgress;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.Grant;
import dev.muster.model.wiring.Provider;
import dev.muster.planner.data.ProviderRelocation;
import dev.muster.planner.naming.GrantNames;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Tx;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes pins, seats, grants and passwords follow data, in the transaction in which it changes
 * place.
 */
final class TransferWiring {
  private TransferWiring() {}

  static void update(Tx tx, ModuleState before, ModuleState after) {
    for (Deployment now : after.deployments()) {
      RequestedChange.Transfer transfer = now.transfer().orElse(null);
      boolean had =
          before.deployments().stream()
              .anyMatch(old -> old.number() == now.number() && hasSwapped(old));
      if (transfer == null || had == hasSwapped(now)) {
        continue;
      }
      DeploymentInputs inputs = now.started().inputs();
      for (TransferPart part : transfer.parts()) {
        String from = had ? part.to() : part.from();
        String to = had ? requireNonNull(part.from()) : part.to();
        ResourceOwner owner =
            new ResourceOwner(tx.mesh().id(), to, after.id(), after.installation().id());
        relocate(tx, new ProviderRelocation(after.id(), from, to, inputs.placement()));
        if (part.isMove()) {
          carryHolders(tx, owner.on(requireNonNull(from)), owner, part, inputs);
        } else {
          remakeLogins(tx, new Provider(to, after.id()));
        }
      }
    }
  }

  /** A process cannot be run apart, so its {@code rotate} hooks run once it is healthy. */
  static void scheduleHooks(
      Tx tx, ModuleState before, ModuleState after, ModulePlanningContext context) {
    for (Deployment now : after.deployments()) {
      if (!hasSwapped(now)
          || before.deployments().stream()
              .anyMatch(old -> old.number() == now.number() && hasSwapped(old))) {
        continue;
      }
      DeploymentInputs inputs = now.started().inputs();
      ModuleSpec spec = context.renderer().spec(inputs);
      for (TransferPart part :
          now.transfer().orElseThrow().parts().stream()
              .filter(not(TransferPart::isMove))
              .toList()) {
        inputs
            .secrets()
            .forEach((key, current) ->
                tx.secrets()
                    .find(SecretId.of(after.id(), key, current))
                    .ifPresent(secret -> {
                      List<Secret.Holder> holders = new ArrayList<>(secret.holders());
                      for (String service :
                          requireNonNull(spec.secrets().get(key)).rotate().keySet().stream()
                              .filter(part.services()::contains)
                              .toList()) {
                        RotateHookLocation site =
                            new RotateHookLocation(context.owner(part.to()), service);
                        Optional<SecretVersionRef> old =
                            Optional.ofNullable(part.secrets().get(key))
                                .flatMap(id ->
                                    tx.secrets()
                                        .withId(id)
                                        .map(number ->
                                            new SecretVersionRef(number, id, current.external())));
                        holders.removeIf(holder -> holder.site().equals(site));
                        // Unless a hook has run on it, the data may have another value than its
                        // snapshot says.
                        if (old.isEmpty()
                            || old.get().equals(current)
                            || requireNonNull(spec.services().get(service)).shape().container()
                                == null) {
                          holders.add(new Secret.Holder(site, old.orElse(current), false, true));
                        } else if (!current.equals(secret.current())) {
                          holders.add(new Secret.Holder(site, current, true, true));
                        }
                      }
                      tx.secrets().save(secret.withHolders(holders));
                    }));
      }
    }
  }

  private static boolean hasSwapped(Deployment deployment) {
    return deployment.transferStep().equals(Optional.of(TransferProgress.Step.START));
  }

  private static void relocate(Tx tx, ProviderRelocation relocation) {
    BindingInputs before = tx.wiring().topology();
    BindingInputs after = relocation.applyTo(before);
    for (Grant grant : before.grants()) {
      if (!after.grants().contains(grant)) {
        Optional.ofNullable(grant.work()).map(Grant.Work::task).ifPresent(tx.tasks()::delete);
        tx.wiring().delete(grant);
      }
    }
    tx.wiring().saveChoices(before, after);
  }

  /** Restored data may lack today's login, and have one that has been revoked since. */
  private static void remakeLogins(Tx tx, Provider provider) {
    for (Grant grant : tx.wiring().topology().grants()) {
      if (grant.provider().equals(provider)) {
        String other = GrantNames.loginAfter(grant.name(), grant.current().user());
        Stream<Grant.Login> earlier =
            grant.login(other).isPresent()
                ? Stream.empty()
                : Stream.of(
                    new Grant.Login(other, grant.current().password(), Grant.State.TRIED, ""));
        tx.wiring()
            .save(
                grant.withLogins(
                    Stream.concat(
                            earlier,
                            grant.logins().stream()
                                .map(login ->
                                    login.in(
                                        login.state() == Grant.State.OPEN
                                            ? login.state()
                                            : Grant.State.TRIED,
                                        "")))
                        .toList()));
      }
    }
  }

  /** A hook that has yet to run is owed to the data, wherever that is. */
  private static void carryHolders(
      Tx tx, ResourceOwner from, ResourceOwner to, TransferPart part, DeploymentInputs inputs) {
    inputs
        .secrets()
        .forEach((key, version) ->
            tx.secrets()
                .find(SecretId.of(to.module(), key, version))
                .ifPresent(secret ->
                    tx.secrets()
                        .save(
                            secret.withHolders(
                                secret.holders().stream()
                                    .filter(each ->
                                        !(each.site().owner().equals(to)
                                            && part.services().contains(each.site().service())))
                                    .map(each ->
                                        each.site().owner().equals(from)
                                                && part.services().contains(each.site().service())
                                            ? new Secret.Holder(
                                                new RotateHookLocation(to, each.site().service()),
                                                each.version(),
                                                each.certain(),
                                                each.untried())
                                            : each)
                                    .toList()))));
  }
}
