CREATE TABLE repositories (
  org    TEXT NOT NULL,
  name   TEXT NOT NULL,
  sealed BYTEA NOT NULL,
  PRIMARY KEY (org, name)
);

-- The module is '' in the rule for a whole org.
CREATE TABLE protections (
  org    TEXT NOT NULL,
  module TEXT NOT NULL,
  body   TEXT NOT NULL,
  PRIMARY KEY (org, module)
);

CREATE TABLE backup_watches (
  org    TEXT NOT NULL,
  module TEXT NOT NULL,
  node   TEXT NOT NULL,
  body   TEXT NOT NULL,
  PRIMARY KEY (org, module, node)
);

CREATE TABLE data_runs (
  id     TEXT NOT NULL PRIMARY KEY,
  org    TEXT NOT NULL,
  sealed BYTEA NOT NULL
);

CREATE TABLE data_plans (
  node   TEXT NOT NULL PRIMARY KEY,
  sealed BYTEA NOT NULL
);

-- Tells an org from an earlier one of the same name, whose backups it must not open.
ALTER TABLE orgs ADD COLUMN id TEXT NOT NULL DEFAULT '';
