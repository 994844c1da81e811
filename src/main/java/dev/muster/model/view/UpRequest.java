package dev.muster.model.view;

import dev.muster.model.Bytes;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.spec.RegistryLogin;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A module's folder, as {@code up} sends it. Its bundles are uploaded first.
 *
 * @param secrets the values of its {@code file} and {@code environment} secrets
 * @param origin the node on the sender's machine, where relative binds are mounted in place
 * @param on node names and {@code LABEL=VALUE} selectors; none keeps the placement
 * @param any how many of those nodes Muster is to choose; null for all of them
 * @param spread whether its services are divided among those nodes
 * @param storeOnly for {@code module add}: do not place a module that runs nowhere
 * @param adopt the Compose project to take over
 * @param canary the percentage of requests for a canary, in place of the file's steps
 */
@GenerateWithMethods
public record UpRequest(
    CapturedModuleSource template,
    SortedMap<String, Bytes> secrets,
    List<RegistryLogin> logins,
    @Nullable String origin,
    List<String> on,
    @Nullable Integer any,
    boolean spread,
    boolean pull,
    boolean noStart,
    boolean storeOnly,
    boolean converge,
    @Nullable String adopt,
    @Nullable Integer canary,
    boolean noCanary,
    DryRunAndOverrides consent)
    implements UpRequestBuilder.With {

  /** With no flag. */
  public static UpRequest of(
      CapturedModuleSource template,
      SortedMap<String, Bytes> secrets,
      List<RegistryLogin> logins,
      @Nullable String origin,
      DryRunAndOverrides consent) {
    return new UpRequest(
        template, secrets, logins, origin, List.of(), null, false, false, false, false, false, null,
        null, false, consent);
  }
}
