package dev.muster.cli.modules;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.FILES_NEEDED;
import static java.util.Objects.requireNonNull;

import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.cli.session.Session;
import dev.muster.compose.load.BindPacker;
import dev.muster.compose.load.ConfigBindPacker;
import dev.muster.compose.load.InactiveProfileFileCapture;
import dev.muster.compose.load.LoadOptions;
import dev.muster.compose.load.LoadedModule;
import dev.muster.compose.load.ModuleLoader;
import dev.muster.compose.load.NamedEnvironment;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.result.Author;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.UpRequest;
import dev.muster.support.ProcessUser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends a module's folder to the controller: the bundles that it lacks, and then the template. */
final class ModuleUpload {
  /** Builds a command's request from the loaded module. */
  interface RequestFactory {
    /** {@code origin} is the node on this machine, if there is one. */
    UpRequest request(LoadedModule module, @Nullable String origin);
  }

  private static final long LARGEST_FOR_A_PLAN = 32 << 20;

  private final Session session;
  private final LoadedModule module;
  private final Optional<NamedEnvironment> environment;
  private final CompletableFuture<GitState> git;
  private final Optional<Problem> overridden;

  ModuleUpload(Session session, FolderOptions folder) {
    this.session = session;
    LoadOptions typed = folder.load(session);
    environment = folder.environment(typed, true, session.commandLine());
    environment.map(NamedEnvironment::org).ifPresent(session::useOrg);
    LoadOptions options = environment.map(each -> each.applyTo(typed)).orElse(typed);
    Path directory =
        Files.isDirectory(options.directory())
            ? options.directory()
            : requireNonNull(options.directory().getParent());
    git =
        CompletableFuture.supplyAsync(
            () -> GitState.of(directory, options.environment()), Thread::startVirtualThread);
    this.module =
        ConfigBindPacker.addTo(
            InactiveProfileFileCapture.addTo(
                ModuleLoader.load(options, name -> new StoredSettingsFetcher(session, name)),
                options),
            session.connector().home().root(),
            options.hashCache());
    overridden =
        environment.flatMap(
            each -> each.overridden(options, module.template().variables().keySet()));
  }

  /**
   * Relative binds are packed for other nodes only once the controller says that one needs them.
   */
  ChangeResult send(RequestFactory factory) {
    try {
      return post(module, factory);
    } catch (ProblemException e) {
      if (e.problems().stream().noneMatch(each -> each.is(FILES_NEEDED))) {
        throw e;
      }
      return sendWithBinds(factory);
    }
  }

  /** With its environment's placement. Only {@code --on} leaves the environment's nodes. */
  UpRequest placed(UpRequest request) {
    return environment
        .filter(_ -> request.on().isEmpty())
        .map(each ->
            request.any() != null || request.spread()
                ? request.withOn(each.on())
                : request.withOn(each.on()).withAny(each.any()).withSpread(each.spread()))
        .orElse(request);
  }

  ChangeResult sendWithBinds(RequestFactory factory) {
    return post(BindPacker.addTo(module, session.connector().hashCache()), factory);
  }

  private ChangeResult post(LoadedModule sent, RequestFactory factory) {
    ApiClient api = session.api();
    String origin = session.connector().ownNode();
    String org = ApiPaths.org(session.org());
    BundleUpload upload = new BundleUpload(api, org);
    LoadedModule named = upload.withStoredNames(sent);
    UpRequest asked = factory.request(named, origin);
    Author author = asked.consent().author();
    UpRequest up =
        asked
            .withTemplate(
                environment
                    .map(each -> asked.template().forEnvironment(each.label()))
                    .orElse(asked.template()))
            .withConsent(
                asked
                    .consent()
                    .by(
                        new Author(
                            ProcessUser.name(),
                            git.join().commit(),
                            git.join().dirty(),
                            author == null ? null : author.message())));
    // The controller names the files that differ, so a plan needs them too. It drops unused ones by
    // itself.
    upload.send(
        named.bundles().stream()
            .filter(bundle -> !up.consent().dryRun() || bundle.bytes() <= LARGEST_FOR_A_PLAN)
            .toList());
    return api.post(org + "/modules", up, ChangeResult.class)
        .plusWarnings(sent.warnings())
        .plusWarnings(overridden.stream().toList());
  }
}
