#!/bin/sh
# Dumps and restores all keys and users or, with MUSTER_GRANT_NAME, one consumer's keys. A dump is a tar of dump.rdb and users.acl.

set -eu
REDISCLI_AUTH=$(cat /run/secrets/admin)
export REDISCLI_AUTH
grant=${MUSTER_GRANT_NAME:-}
work=/tmp/muster-$1
rm -rf "$work"
mkdir -m 700 "$work"
second=
trap '[ -z "$second" ] || kill -KILL "$second"; rm -rf "$work"' EXIT

if [ -n "$grant" ] && [ "$SHARED_KEYS" = true ]; then
  echo "with VALKEY_SHARED_KEYS, no key belongs to one consumer" >&2
  exit 1
fi

# Sends a command to a port, and fails unless the answer is OK.
send() {
  answer=$(echo "$2" | valkey-cli -p "$1")
  [ "$answer" = OK ] || { echo "$answer" >&2 && exit 1; }
}

# Waits until INFO on a port has each of these lines.
await() {
  port=$1
  shift
  for line; do
    until valkey-cli -p "$port" INFO 2>/dev/null | grep -q "^$line"; do
      grep -qs '^State:.[^Z]' "/proc/$second/status" || { second= && tail -n 5 "$work/log" >&2 && exit 1; }
      sleep 0.2
    done
  done
}

# Starts a second server on the dump.
load() {
  echo "requirepass $REDISCLI_AUTH" |
    valkey-server - --dir "$work" --bind 127.0.0.1 --port 6380 --save '' --repl-diskless-sync-delay 0 >"$work/log" 2>&1 &
  second=$!
  await 6380 loading:0
}

# Prints a command that runs Lua for each key in each database.
for_keys() {
  echo "EVAL \"for db = 0, 15 do redis.call('SELECT', db) for _, key in ipairs(redis.call('KEYS', '*')) do \
local own = key:sub(1, #ARGV[1]) == ARGV[1] $1 end end return 'OK'\" 0 $grant: $REDISCLI_AUTH"
}

case $1:${grant:+grant} in
  dump:*)
    valkey-cli --rdb "$work/dump.rdb" >&2
    cp /data/users.acl "$work"
    if [ -n "$grant" ]; then
      load
      send 6380 "$(for_keys "if not own then redis.call('UNLINK', key) end")"
      send 6380 SAVE
    fi
    tar -C "$work" -cf - dump.rdb users.acl
    ;;
  restore:)
    tar -C "$work" -xf - dump.rdb users.acl
    load
    send 6379 "CONFIG SET masterauth $REDISCLI_AUTH"
    send 6379 'REPLICAOF 127.0.0.1 6380'
    await 6379 master_link_status:up
    send 6379 'REPLICAOF NO ONE'
    await 6379 aof_rewrite_scheduled:0 aof_rewrite_in_progress:0 aof_enabled:1
    valkey-cli INFO persistence | grep -q '^aof_last_bgrewrite_status:ok'
    # Muster makes the users of today's consumers again.
    grep -v -e '^user default ' -e '^user [^ ]*_[ab] .*-script|flush' "$work/users.acl" >>/data/users.acl || [ $? = 1 ]
    ;;
  restore:grant)
    tar -C "$work" -xf - dump.rdb
    load
    send 6379 "$(for_keys "if own then redis.call('UNLINK', key) end")"
    send 6380 "$(for_keys "redis.call('MIGRATE', '127.0.0.1', 6379, key, db, 60000, 'COPY', 'REPLACE', 'AUTH', ARGV[2])")"
    ;;
esac
