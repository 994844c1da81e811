#!/bin/sh
# Dumps, restores and checks all databases or, with MUSTER_GRANT_NAME, one consumer's.

set -eu
export PGUSER=postgres

sql() {
  psql -Xq -v ON_ERROR_STOP=1 "$@" >/dev/null
}

# The new cluster has the superuser already, with today's password.
without_superuser() {
  while IFS= read -r line; do
    case $line in
      'CREATE ROLE postgres;') ;;
      'ALTER ROLE postgres WITH '*) break ;;
      *) printf '%s\n' "$line" ;;
    esac
  done
  cat
}

case $1:${MUSTER_GRANT_NAME:+grant} in
  dump:)
    exec pg_dumpall
    ;;
  dump:grant)
    exec pg_dump --dbname "$MUSTER_GRANT_NAME"
    ;;
  check:)
    exec pg_dumpall >/dev/null
    ;;
  restore:)
    without_superuser | sql
    # Muster opens those logins again that consumers have today.
    sql <<'SQL'
SELECT format('ALTER ROLE %I NOLOGIN PASSWORD NULL', rolname) FROM pg_roles
WHERE rolname ~ '_[ab]$' AND 'role=' || left(rolname, -2) = ANY (rolconfig) \gexec
SQL
    ;;
  restore:grant)
    # It is loaded beside the database, and then takes its place in one transaction.
    sql -v name="$MUSTER_GRANT_NAME" <<'SQL'
SET client_min_messages = warning;
DROP DATABASE IF EXISTS muster_restoring WITH (FORCE);
DROP DATABASE IF EXISTS muster_replaced WITH (FORCE);
CREATE DATABASE muster_restoring OWNER :"name" ALLOW_CONNECTIONS false;
REVOKE ALL ON DATABASE muster_restoring FROM PUBLIC;
ALTER DATABASE muster_restoring ALLOW_CONNECTIONS true;
SQL
    sql --dbname muster_restoring
    sql -v name="$MUSTER_GRANT_NAME" <<'SQL'
SELECT pg_advisory_lock(hashtext('muster'));
SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname IN (:'name', 'muster_restoring');
BEGIN;
SELECT format('GRANT %s ON DATABASE muster_restoring TO %s', privilege_type, grantee::regrole)
FROM pg_database, aclexplode(datacl) WHERE datname = :'name' AND grantee <> 0 \gexec
UPDATE pg_db_role_setting SET setdatabase = (SELECT oid FROM pg_database WHERE datname = 'muster_restoring')
WHERE setdatabase = (SELECT oid FROM pg_database WHERE datname = :'name');
ALTER DATABASE :"name" RENAME TO muster_replaced;
ALTER DATABASE muster_restoring RENAME TO :"name";
COMMIT;
DROP DATABASE muster_replaced WITH (FORCE);
SQL
    ;;
esac
