-- The consumers' databases. One is `restoring` from the start of its restore until that has succeeded.
CREATE DATABASE muster;
CREATE TABLE muster.grants (
  name varchar(64) CHARACTER SET ascii PRIMARY KEY,
  restoring boolean NOT NULL DEFAULT false
) ENGINE = InnoDB;

-- The container's own root needs no password, so no command depends on which one is in force.
ALTER USER root@localhost IDENTIFIED VIA unix_socket;
