package dev.muster.model;

import static dev.muster.model.ProblemCode.*;

/** The rule for the names that users give to nodes, orgs and modules. */
public final class NameValidator {
  public static final String DEFAULT_ORG = "default";
  public static final String RULE = "1 to 63 of a-z, 0-9, - and _, starting with a letter or digit";

  private NameValidator() {}

  public static boolean isValid(String name) {
    // Without a pattern, since every name in every report and order is checked.
    for (int index = 0; index < name.length(); index++) {
      char unit = name.charAt(index);
      boolean alphanumeric = (unit >= 'a' && unit <= 'z') || (unit >= '0' && unit <= '9');
      if (!alphanumeric && (index == 0 || (unit != '-' && unit != '_'))) {
        return false;
      }
    }
    return !name.isEmpty() && name.length() <= 63;
  }

  /** Returns the name, or refuses it as the name of a {@code what}. */
  public static String check(String what, String name) {
    if (!isValid(name)) {
      throw Problem.of(INVALID_NAME, "\"" + name + "\" is not a valid " + what + " name")
          .withHint("Use " + RULE + ".")
          .exception();
    }
    return name;
  }

  /** What a command needs at its end to work in this org. */
  public static String orgFlag(String org) {
    return org.equals(DEFAULT_ORG) ? "" : " --org " + org;
  }

  /** A command line with its arguments, and with {@code --org} where that is needed. */
  public static String command(String org, String start, String... arguments) {
    return start + (arguments.length == 0 ? "" : " " + String.join(" ", arguments)) + orgFlag(org);
  }
}
