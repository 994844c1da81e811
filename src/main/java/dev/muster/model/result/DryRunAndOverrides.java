package dev.muster.model.result;

import dev.muster.model.ExternalName;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The flags of a change: whether it is a dry run, and which refusals are overridden.
 *
 * @param allow the problem codes whose refusals are lifted
 * @param command the command line as typed, so that a refusal can suggest it with more flags
 * @param planId that of a dry run, to have the change refused unless its plan is still the same
 * @param deployer whether the caller may only deploy. The controller sets it
 */
@ExternalName("Consent")
public record DryRunAndOverrides(
    boolean dryRun,
    boolean force,
    boolean leaveData,
    boolean keepBindings,
    List<String> allow,
    @Nullable String command,
    @Nullable Author author,
    @Nullable String planId,
    boolean deployer) {
  public static final DryRunAndOverrides PLAIN = plain(false);

  public DryRunAndOverrides {
    allow = List.copyOf(allow);
  }

  public DryRunAndOverrides(
      boolean dryRun,
      boolean force,
      boolean leaveData,
      boolean keepBindings,
      @Nullable String command) {
    this(dryRun, force, leaveData, keepBindings, List.of(), command);
  }

  public DryRunAndOverrides(
      boolean dryRun,
      boolean force,
      boolean leaveData,
      boolean keepBindings,
      List<String> allow,
      @Nullable String command) {
    this(dryRun, force, leaveData, keepBindings, allow, command, null, null, false);
  }

  public DryRunAndOverrides by(Author who) {
    return new DryRunAndOverrides(
        dryRun, force, leaveData, keepBindings, allow, command, who, planId, deployer);
  }

  public DryRunAndOverrides confirming(@Nullable String plan) {
    return new DryRunAndOverrides(
        dryRun, force, leaveData, keepBindings, allow, command, author, plan, deployer);
  }

  /** Call it in the change's transaction, which the refusal then rolls back. */
  public void requirePlan(String current) {
    if (planId != null && !planId.equals(current)) {
      throw Problem.of(ProblemCode.PLAN_CHANGED, "the plan has changed since it was shown")
          .withHint("Nothing was changed. Look at the new plan, and confirm that.")
          .exception();
    }
  }

  public DryRunAndOverrides asDeployer(boolean is) {
    return new DryRunAndOverrides(
        dryRun, force, leaveData, keepBindings, allow, command, author, planId, is);
  }

  /** The flag that lifts the refusal with this code, and no other. */
  public static String allowing(ProblemCode code) {
    return "--allow " + code;
  }

  public static String allowing(Problem refusal) {
    return "--allow " + refusal.code();
  }

  /** With no flag that lifts a refusal. */
  public static DryRunAndOverrides plain(boolean dryRun) {
    return new DryRunAndOverrides(dryRun, false, false, false, null);
  }

  /** Whether the refusal with this code is lifted, for one that {@code --force} does not lift. */
  public boolean allows(ProblemCode code) {
    return allow.contains(code.toString());
  }

  public boolean allows(Problem refusal) {
    return allow.contains(refusal.code());
  }

  /** Whether the refusal with this code is lifted, for one that {@code --force} lifts too. */
  public boolean forces(ProblemCode code) {
    return force || allows(code);
  }

  public boolean forces(Problem refusal) {
    return force || allows(refusal);
  }

  /** Whether {@code data-left-behind} is lifted. */
  public boolean leavesDataBehind() {
    return leaveData || allows(ProblemCode.DATA_LEFT_BEHIND);
  }

  /** The refusal, with the command that lifts it as its last fix. */
  public Problem offer(Problem refusal) {
    return refusal.withFixes(
        Stream.concat(refusal.fixes().stream(), Stream.of(retry(allowing(refusal))))
            .toArray(String[]::new));
  }

  /** The same command with more flags, as the fixes of a problem. */
  public String[] retry(String... flagSets) {
    return command == null
        ? new String[0]
        : Stream.of(flagSets).map(flags -> command + newFlags(flags)).toArray(String[]::new);
  }

  /** Leaves out the switches that the command already has, since none may be repeated. */
  private String newFlags(String flags) {
    return Stream.of(flags.split(" ", -1))
        .filter(flag ->
            !(leaveData && flag.equals("--leave-data"))
                && !(keepBindings && flag.equals("--keep-bindings")))
        .map(flag -> " " + flag)
        .collect(Collectors.joining());
  }
}
