#!/bin/sh
# Runs a packaged Muster on its own Java runtime.
#
# A build's folder is named by a hash of all that it holds, and never changes. So its AOT caches
# cannot be stale, and an upgrade takes no file from a process that still runs.

muster_root=$(readlink -f -- "$0") || exit
muster_root=${muster_root%/*/*}
muster_build=$muster_root/builds/@BUILD@
# dpkg has unpacked it, and has yet to configure it.
[ -d "$muster_build" ] || muster_build=$muster_root/unpacked/@BUILD@

case $muster_root in
  *:*) echo "muster: Java cannot load jars from a path with a colon. Move $muster_root." >&2 && exit 1 ;;
esac
# shellcheck source=scripts/lib/launch.sh
. "$muster_build/launch.sh"
use_build "$muster_build"
run_muster "$muster_root/bin/muster" "$@"
