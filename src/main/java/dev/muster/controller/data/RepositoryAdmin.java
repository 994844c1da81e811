package dev.muster.controller.data;

import static dev.muster.model.ProblemCode.INVALID_SCHEDULE;
import static dev.muster.model.ProblemCode.REPOSITORY_IN_USE;
import static java.util.Objects.requireNonNullElse;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.access.Token;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.Protection;
import dev.muster.model.data.Repository;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.data.Retention;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Randoms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Implements {@code repo}, {@code data protect}, {@code data snapshots} and {@code data key}. */
public record RepositoryAdmin(Store store, ChangeSignal signal, RepositoryClient client) {
  private static final Duration USUALLY_EVERY = Duration.ofHours(24);
  private static final Duration USUALLY_VERIFIED = Duration.ofDays(7);
  private static final Duration SHORTEST = Duration.ofSeconds(10);
  private static final Duration LONGEST = Duration.ofDays(366);

  public DataDocuments.Repositories list(String org) {
    return store.query(tx ->
        new DataDocuments.Repositories(
            tx.data().repositories(StoredModuleFinder.knownOrg(tx, org)).stream()
                .map(each -> new DataDocuments.RepositoryRow(each.name(), each.location()))
                .toList(),
            rulesOf(tx, org)));
  }

  public DataDocuments.DataSettings add(
      Token caller, String org, String name, DataDocuments.AddRepository request) {
    Repository repository =
        new Repository(
                org,
                NameValidator.check("repository", name),
                Randoms.id(),
                request.location(),
                request.credentials())
            .checked();
    if (!store.query(
        tx -> tx.orgs().find(StoredModuleFinder.knownOrg(tx, org)).orElseThrow().allowHost())) {
      caller.requireMeshAdmin(
          "the machines themselves write to a repository, and this org may not reach them");
    }
    store
        .query(tx -> tx.data().repository(org, name))
        .filter(old -> !old.location().equals(repository.location()))
        .ifPresent(old -> {
          throw Problem.of(REPOSITORY_IN_USE, "the repository " + name + " is at " + old.location())
              .withHint("Choose another name, or remove that one first.")
              .exception();
        });
    if (request.dryRun()) {
      return new DataDocuments.DataSettings(ChangeOutcome.PLANNED, null);
    }
    client.prepare(repository);
    return change(
        false,
        tx -> {
          tx.data().save(repository);
          return new DataDocuments.DataSettings(ChangeOutcome.DONE, null);
        });
  }

  /** Its backups stay where they are, and open again if it is added again. */
  public DataDocuments.DataSettings remove(
      String org, String name, DataDocuments.RemoveRepository request) {
    return change(
        request.dryRun(),
        tx -> {
          Repository repository = StoredModuleFinder.repository(tx, org, name);
          List<String> users = new ArrayList<>();
          rulesOf(tx, org).stream()
              .filter(rule -> rule.policy() != null && rule.policy().repository().equals(name))
              .forEach(rule ->
                  users.add(
                      NameValidator.command(
                          org,
                          "muster data unprotect",
                          Stream.ofNullable(rule.module()).toArray(String[]::new))));
          tx.restore()
              .schedule()
              .filter(schedule -> org.equals(schedule.org()) && name.equals(schedule.repository()))
              .ifPresent(_ -> users.add("muster backup --off"));
          tx.deployments().busyModules().stream()
              .filter(module ->
                  module.org().equals(org)
                      && tx.modules()
                          .outline(tx.modules().installation(module).orElseThrow())
                          .transfer()
                          .isPresent())
              .forEach(module -> users.add(module.command("wait")));
          if (!users.isEmpty()) {
            throw Problem.of(REPOSITORY_IN_USE, "the repository " + name + " is in use")
                .withHint("End that first:")
                .withFixes(users)
                .exception();
          }
          tx.data().delete(repository);
          return new DataDocuments.DataSettings(ChangeOutcome.DONE, null);
        });
  }

  public DataDocuments.DataSettings protect(String org, DataDocuments.Protect request) {
    return change(
        request.dryRun(),
        tx -> {
          String module = request.module();
          List<Protection> before = rulesOf(tx, StoredModuleFinder.knownOrg(tx, org));
          if (module != null && before.stream().noneMatch(rule -> module.equals(rule.module()))) {
            StoredModuleFinder.load(tx, new ModuleId(org, module));
          }
          Optional<Protection.Policy> orgs =
              before.stream()
                  .filter(rule -> rule.module() == null)
                  .findFirst()
                  .map(Protection::policy);
          Protection.Policy policy =
              request.off()
                  ? null
                  : policy(
                      tx,
                      org,
                      request,
                      module == null
                          ? orgs
                          : Protection.of(new ModuleId(org, module), before).or(() -> orgs));
          Protection rule = new Protection(org, module, policy);
          if (policy == null && (module == null || orgs.isEmpty())) {
            tx.data().delete(rule);
          } else {
            tx.data().save(rule);
          }
          return new DataDocuments.DataSettings(
              rulesOf(tx, org).equals(before) ? ChangeOutcome.UNCHANGED : ChangeOutcome.DONE,
              policy);
        });
  }

  /** The module need not exist any more. */
  public DataDocuments.Snapshots snapshots(ModuleId module, @Nullable String name) {
    Repository repository = store.query(tx -> forModule(tx, module, name));
    return new DataDocuments.Snapshots(
        repository.name(),
        client.snapshots(repository, store.query(tx -> tx.data().access(repository, module))));
  }

  public DataDocuments.RepositoryKey key(ModuleId module, @Nullable String name) {
    RepositoryAccess access =
        store.query(tx -> tx.data().access(forModule(tx, module, name), module));
    return new DataDocuments.RepositoryKey(access.location(), access.password());
  }

  /** The one that is named, else the one that protects the module, else the org's only one. */
  static Repository forModule(Tx tx, ModuleId module, @Nullable String name) {
    return StoredModuleFinder.repository(
        tx,
        module.org(),
        name != null
            ? name
            : Protection.of(module, tx.data().protections())
                .map(Protection.Policy::repository)
                .orElse(null));
  }

  private static Protection.Policy policy(
      Tx tx, String org, DataDocuments.Protect request, Optional<Protection.Policy> old) {
    Protection.Policy policy =
        new Protection.Policy(
            StoredModuleFinder.repository(
                    tx,
                    org,
                    request.repository() != null
                        ? request.repository()
                        : old.map(Protection.Policy::repository).orElse(null))
                .name(),
            requireNonNullElse(
                request.every(), old.map(Protection.Policy::every).orElse(USUALLY_EVERY)),
            request.keep() == null
                ? old.map(Protection.Policy::keep).orElse(Retention.USUAL)
                : new Retention(request.keep()).checked(),
            requireNonNullElse(
                request.verifyEvery(),
                old.map(Protection.Policy::verifyEvery).orElse(USUALLY_VERIFIED)));
    if (Stream.of(policy.every(), policy.verifyEvery())
        .anyMatch(time -> time.compareTo(SHORTEST) < 0 || time.compareTo(LONGEST) > 0)) {
      throw Problem.of(
              INVALID_SCHEDULE,
              "the time between backups, and between verifications, has to be from "
                  + Words.duration(SHORTEST)
                  + " to a year")
          .exception();
    }
    return policy;
  }

  private static List<Protection> rulesOf(Tx tx, String org) {
    return tx.data().protections().stream().filter(rule -> rule.org().equals(org)).toList();
  }

  private DataDocuments.DataSettings change(
      boolean dryRun, Function<Tx, DataDocuments.DataSettings> work) {
    DataDocuments.DataSettings result = dryRun ? store.read(work) : store.write(work);
    signal.changedAndWake();
    return dryRun && result.outcome() == ChangeOutcome.DONE
        ? new DataDocuments.DataSettings(ChangeOutcome.PLANNED, result.policy())
        : result;
  }
}
