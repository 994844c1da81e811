# shellcheck shell=sh
# What `muster node add --ssh` runs as root on the machine. It adds one line, which calls a function.

set -eu
umask 022
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/snap/bin LC_ALL=C.UTF-8
cd /
root=/usr/local/lib/muster
home=${MUSTER_HOME:-${XDG_STATE_HOME:-$HOME/.local/state}/muster}

# Each program that a node uses, with its package.
programs='dockerd:docker.io haproxy:haproxy conntrack:conntrack dnsmasq:dnsmasq-base ip:iproute2
  nft:nftables restic:restic rsync:rsync wg:wireguard-tools update-ca-certificates:ca-certificates'

has() {
  command -v "$1" >/dev/null
}

fact() {
  echo "muster-fact $*"
}

# Usage: survey [HOST PORT]...    (the addresses that the node has to reach)
survey() {
  echo
  # shellcheck disable=SC1091 # It is the other machine's.
  fact system "$(. /etc/os-release && echo "$PRETTY_NAME")"
  ! has apt-get || fact apt
  fact processor "$(uname -m)"
  [ ! -d /run/systemd/system ] || fact systemd
  fact free "$(df -k --output=avail /usr/local /var/lib "$HOME" | sed 1d | sort -n | head -n 1 | tr -d ' ')"
  ! has dockerd || fact docker "$(dockerd --version)"
  [ ! -S /run/docker.sock ] || fact socket
  for pair in $programs; do
    has "${pair%:*}" || fact missing "${pair#*:}"
  done
  [ -d /sys/module/wireguard ] || modprobe -nq wireguard 2>/dev/null || has wireguard-go ||
    fact missing wireguard-go
  while [ $# -gt 0 ]; do
    # shellcheck disable=SC2016 # The inner shell fills them in.
    timeout 10 bash -c ': <"/dev/tcp/$0/$1"' "$1" "$2" 2>/dev/null || fact blocked "$1:$2"
    shift 2
  done
  survey_muster
  fact time "$(date +%s)"
}

survey_muster() {
  fact home "$home"
  [ ! -f "$home/engine/member.json" ] || fact member "$(base64 -w 0 "$home/engine/member.json")"
  { [ ! -f "$home/serve.json" ] && [ ! -f "$home/database.json" ]; } || fact controller
  ! ls "$home"/engine/assignments/*.orders >/dev/null 2>&1 || fact modules
  [ ! -f "$root/bin/muster" ] || fact build "$(sed -n 's|^muster_build=.*/builds/||p' "$root/bin/muster")"
  ! { systemctl --quiet is-active muster && systemctl --quiet is-enabled muster; } 2>/dev/null || fact running
}

apt_get() {
  DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get -q -y -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

install_packages() {
  apt_get update
  case " $* " in
    *' docker.io '*)
      # Releases differ in which of Docker's parts are packages of their own.
      for part in docker-cli docker-buildx apparmor; do
        ! apt-cache show "$part" 2>/dev/null | grep -q '^Version:' || set -- "$@" "$part"
      done
      ;;
  esac
  apt_get install --no-install-recommends --no-remove "$@"
  # Muster runs an HAProxy of its own.
  case " $* " in
    *' haproxy '*) systemctl disable --now haproxy ;;
  esac
}

# Usage: install_muster BUILD    (its files come on standard input)
# The launcher comes last, so that no command finds half a build.
install_muster() {
  rm -rf "$root/builds/next"
  mkdir -p "$root/builds/next" "$root/bin" /usr/local/bin
  tar -xz --no-same-owner -C "$root/builds/next"
  "$root/builds/next/runtime/bin/java" -version
  sync -f "$root/builds/next"
  [ -d "$root/builds/$1" ] || mv "$root/builds/next" "$root/builds/$1"
  sed "s/@BUILD@/$1/g" "$root/builds/$1/muster.sh" >"$root/bin/next"
  chmod 755 "$root/bin/next"
  mv "$root/bin/next" "$root/bin/muster"
  ln -sf ../lib/muster/bin/muster /usr/local/bin/muster
  # shellcheck source=packaging/prune.sh
  . "$root/builds/$1/prune.sh"
  prune_builds "$root/builds" "$1"
}

# Usage: start [FLAG]...    (those of `node run`)
start() {
  "$root/bin/muster" shutdown </dev/null >/dev/null
  "$root/bin/muster" node run --install "$@"
}

doctor() {
  "$root/bin/muster" doctor
}
