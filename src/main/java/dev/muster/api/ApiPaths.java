package dev.muster.api;

import dev.muster.model.ModuleId;
import org.jspecify.annotations.Nullable;

/** The API's paths. */
public final class ApiPaths {
  public static final String ROOT = "/v1";
  public static final String DOCTOR = ROOT + "/doctor";
  public static final String SHUTDOWN = ROOT + "/shutdown";
  public static final String JOIN = ROOT + "/join";
  public static final String NODE_STREAMS = "/v1/node-streams";
  public static final String CHECK_IN = ROOT + "/check-in";
  public static final String NODES = ROOT + "/nodes";
  public static final String UPGRADE_NODES = ROOT + "/upgrade-nodes";
  public static final String NETWORK = ROOT + "/network";
  public static final String GRACE = ROOT + "/grace";
  public static final String CONTROLLERS = ROOT + "/controllers";
  public static final String JOIN_CONTROLLERS = ROOT + "/join-controllers";
  public static final String ORGS = ROOT + "/orgs";
  public static final String WHO_AM_I = ROOT + "/whoami";

  public static final String REENCRYPT = ROOT + "/reencrypt";

  public static final String BACKUP = ROOT + "/backup";
  public static final String BACKUP_SCHEDULE = BACKUP + "/schedule";
  public static final String OPEN_API = ROOT + "/openapi.json";
  public static final String CA = ROOT + "/ca.pem";
  public static final String HEALTH = "/healthz";
  public static final String READY = "/readyz";
  public static final String METRICS = "/metrics";

  public static final String SIGN_IN = ROOT + "/console/sign-in";
  public static final String SIGN_OUT = ROOT + "/console/sign-out";

  /** {@code ORG} and {@code MODULE} are the path templates that the server's routes use. */
  public static final String ORG = org("{org}");

  public static final String MODULE = module("{org}", "{module}");

  private ApiPaths() {}

  public static String node(String node) {
    return NODES + "/" + node;
  }

  /** The path prefix of an org, or of the whole mesh if {@code org} is null. */
  public static String scope(@Nullable String org) {
    return org == null ? ROOT : org(org);
  }

  public static String org(String org) {
    return ORGS + "/" + org;
  }

  public static String invitations(String org) {
    return org(org) + "/console/invitations";
  }

  public static String secrets(String org) {
    return org(org) + "/secrets";
  }

  public static String module(String org, String module) {
    return org(org) + "/modules/" + module;
  }

  public static String module(ModuleId module) {
    return module(module.org(), module.name());
  }
}
