-- The audit entries whose change has no final verdict yet.
CREATE TABLE audit_awaited (
  sequence BIGINT NOT NULL PRIMARY KEY,
  body     TEXT   NOT NULL
);
