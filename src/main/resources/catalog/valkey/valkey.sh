#!/bin/sh
# Starts Valkey, and keeps a user for each consumer. Passwords go by standard input, never as arguments.

set -eu
REDISCLI_AUTH=$(cat /run/secrets/admin)
export REDISCLI_AUTH

# Sends a command, and fails unless the answer matches a pattern.
expect() {
  answer=$(echo "$2" | valkey-cli)
  # shellcheck disable=SC2254 # A pattern.
  case $answer in
    $1) ;;
    *) echo "$answer" >&2 && exit 1 ;;
  esac
}

case $1 in
  serve)
    cd /data
    touch users.acl
    {
      grep -v '^user default ' users.acl || true
      echo "user default on #$(printf %s "$REDISCLI_AUTH" | sha256sum | cut -c 1-64) ~* &* +@all"
    } >users.new
    mv users.new users.acl
    unset REDISCLI_AUTH
    # The official image's entrypoint gives up root.
    exec "$(command -v docker-entrypoint.sh || echo env)" valkey-server --dir /data --aclfile /data/users.acl --appendonly yes \
      --repl-diskless-sync-delay 0
    ;;
  check)
    expect PONG PING
    ;;
  grant)
    own=$MUSTER_GRANT_NAME:
    # These name keys or channels without touching them, so no key pattern holds them back.
    listing='-scan -randomkey -pubsub|channels -pubsub|shardchannels -client|tracking'
    [ "$SHARED_KEYS" != true ] || own='' listing=''
    expect OK "ACL SETUSER $MUSTER_GRANT_USER resetpass resetkeys resetchannels on >$MUSTER_GRANT_PASSWORD \
~$own* &$own* +@all -@admin -@dangerous +info -script|flush -function $listing"
    expect OK 'ACL SAVE'
    ;;
  revoke)
    expect '[01]' "ACL DELUSER $MUSTER_GRANT_USER"
    expect OK 'ACL SAVE'
    ;;
  purge)
    expect OK "EVAL \"for db = 0, 15 do redis.call('SELECT', db) \
for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('UNLINK', key) end end return 'OK'\" 0 $MUSTER_GRANT_NAME:*"
    ;;
esac
