-- The site is a node for a job that runs on each, and else ''. The node is the one with the lease.
CREATE TABLE jobs (
  org     TEXT NOT NULL,
  module  TEXT NOT NULL,
  service TEXT NOT NULL,
  site    TEXT NOT NULL,
  node    TEXT,
  sealed  BYTEA NOT NULL,
  PRIMARY KEY (org, module, service, site)
);

CREATE INDEX jobs_by_node ON jobs (node);

-- The place orders a job's records as they were stored, whatever the nodes' clocks said.
CREATE TABLE job_runs (
  org     TEXT NOT NULL,
  module  TEXT NOT NULL,
  service TEXT NOT NULL,
  site    TEXT NOT NULL,
  id      TEXT NOT NULL,
  due     BIGINT NOT NULL,
  begun   BOOLEAN NOT NULL,
  place   BIGINT NOT NULL,
  sealed  BYTEA NOT NULL,
  PRIMARY KEY (org, module, service, site, id)
);
