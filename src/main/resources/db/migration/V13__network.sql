CREATE TABLE network (
  id   INTEGER NOT NULL PRIMARY KEY CHECK (id = 1),
  body TEXT    NOT NULL
);
-- A mesh that has several nodes or orgs may rely on what the private network would close.
INSERT INTO network (id, body)
  SELECT 1, '{"mode":"upgraded"}' FROM mesh
  WHERE (SELECT count(*) FROM nodes) > 1 OR (SELECT count(*) FROM orgs) > 1;

CREATE TABLE network_plans (
  node TEXT NOT NULL PRIMARY KEY,
  body TEXT NOT NULL
);

-- Ranges of addresses, as a JSON array.
ALTER TABLE orgs ADD COLUMN networks TEXT NOT NULL DEFAULT '[]';
