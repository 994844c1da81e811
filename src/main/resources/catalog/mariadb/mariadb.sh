#!/bin/sh
# Keeps a database and two logins for each consumer, and dumps and restores all of them or, with MUSTER_GRANT_NAME, one.
# Passwords go by standard input, never as arguments.

set -eu
name=${MUSTER_GRANT_NAME:-}
login="'${MUSTER_GRANT_USER:-}'@'%'"
logins="'${name}_a'@'%', '${name}_b'@'%'"
# No password has this hash.
closed="IDENTIFIED VIA mysql_native_password USING 'invalid'"

fail() {
  echo "$1" >&2
  exit 1
}

# A statement that fails must not take a password or a row into the error.
sql() {
  mariadb --user=root --protocol=socket --skip-ssl --batch --raw --skip-column-names --binary-mode --skip-reconnect \
    --skip-print-query-on-error --default-character-set=utf8mb4 --max-allowed-packet=1G
}

ask() {
  printf '%s\n' "$1" | sql
}

dump() {
  mariadb-dump --user=root --protocol=socket --skip-ssl --default-character-set=utf8mb4 --max-allowed-packet=1G "$@"
}

dump_data() {
  dump --single-transaction --routines --events --hex-blob --dump-history "$@"
}

# A new server has its own accounts, with today's passwords.
dump_all() {
  accounts=$(dump --system=users --insert-ignore --skip-comments)
  printf '%s\n' "$accounts" | grep -Eav \
    "^(CREATE USER IF NOT EXISTS|GRANT .* TO|/\*M![0-9]+ SET DEFAULT ROLE .* FOR|/\*![0-9]+ ALTER USER) [\`'](root|healthcheck|mariadb\.sys)[\`']@"
  dump_data --all-databases --ignore-database=mysql --ignore-database=sys
}

# Gives an account the password that is on standard input. In hexadecimal, none of it can be read as SQL.
set_password() {
  hex=$(od -An -v -tx1 | tr -d ' \n')
  [ -n "$hex" ] || fail 'the password is empty, which would let anyone in'
  ask "SET @hash = PASSWORD(x'$hex');
    EXECUTE IMMEDIATE CONCAT(\"ALTER USER $1 IDENTIFIED BY PASSWORD \", QUOTE(@hash))"
}

end_sessions="KILL CONNECTION USER '${name}_a'; KILL CONNECTION USER '${name}_b'"

case $1:${name:+grant} in
  ready:)
    # The server that sets up or upgrades the data listens only on its socket.
    answer=$(ask 'SELECT @@skip_networking + 0 FROM (SELECT count(*) FROM muster.grants) AS set_up')
    [ "$answer" = 0 ] || fail 'the data is still being set up'
    ;;
  grant:grant)
    # In a GRANT, an underscore stands for any character.
    pattern=$(printf %s "$name" | sed 's/_/\\_/g')
    ask "INSERT IGNORE INTO muster.grants (name) VALUES ('$name');
      CREATE DATABASE IF NOT EXISTS \`$name\`;
      CREATE USER IF NOT EXISTS '${name}_a'@'%' $closed, '${name}_b'@'%' $closed;
      GRANT ALL ON \`$pattern\`.* TO $logins"
    printf %s "$MUSTER_GRANT_PASSWORD" | set_password "$login"
    ;;
  revoke:grant)
    # The account stays, since the views, triggers and routines that it made run with its rights.
    ask "ALTER USER IF EXISTS $login $closed; KILL CONNECTION USER '$MUSTER_GRANT_USER'"
    ;;
  purge:grant)
    ask "DROP USER IF EXISTS $logins; $end_sessions;
      DROP DATABASE IF EXISTS \`$name\`;
      DELETE FROM muster.grants WHERE name = '$name'"
    ;;
  rotate:)
    set_password "'root'@'%'"
    ;;
  report:)
    halves=$(ask "SELECT name FROM muster.grants WHERE restoring AND IS_FREE_LOCK(name)")
    [ -z "$halves" ] || fail "locked, since a restore did not finish: $halves
Restore it again, with: muster data restore PROVIDER --only CONSUMER --snapshot ID"
    ;;
  dump:)
    dump_all
    ;;
  check:)
    dump_all >/dev/null
    ;;
  restore:)
    sql >/dev/null
    # Muster opens those logins again that consumers have today.
    closing=$(ask "SELECT CONCAT('ALTER USER IF EXISTS ', QUOTE(CONCAT(name, suffix)), \" $closed;\")
      FROM muster.grants, (SELECT '_a' AS suffix UNION SELECT '_b') AS suffixes")
    ask "$closing"
    ;;
  dump:grant)
    answer=$(ask "SELECT restoring FROM muster.grants WHERE name = '$name'")
    [ -n "$answer" ] || fail "the snapshot has no database $name"
    [ "$answer" = 0 ] || fail "the snapshot was taken while $name was half restored: choose another"
    dump_data --databases "$name"
    # Only a restore that gets this far has the whole of it.
    echo "ALTER USER $logins ACCOUNT UNLOCK; UPDATE muster.grants SET restoring = false WHERE name = '$name'; COMMIT;"
    ;;
  restore:grant)
    # No transaction can replace a database, so its logins are locked for as long as it is not whole.
    {
      echo "DO GET_LOCK('$name', 60); UPDATE muster.grants SET restoring = true WHERE name = '$name';
        ALTER USER $logins ACCOUNT LOCK; $end_sessions; DROP DATABASE IF EXISTS \`$name\`;"
      cat
    } | sql >/dev/null
    answer=$(ask "SELECT restoring FROM muster.grants WHERE name = '$name'")
    [ "$answer" = 0 ] || fail "the dump of $name was cut short"
    ;;
  *)
    fail "there is no command $1${name:+ for one consumer}"
    ;;
esac
