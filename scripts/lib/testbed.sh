# shellcheck shell=sh
# Installs what the system tests and the benchmarks need, and removes what they leave.

# shellcheck source=scripts/lib/debian.sh
. scripts/lib/debian.sh

# Each program with its Debian package.
programs='dockerd:docker.io patchelf:patchelf ssh-agent:openssh-client iptables:iptables ip:iproute2 curl:curl kill:procps
  /usr/lib/postgresql:postgresql docker-registry:docker-registry htpasswd:apache2-utils age:age
  script:bsdutils git:git nats-server:nats-server systemd-analyze:systemd nft:nftables
  groff:groff-base haproxy:haproxy hey:hey caddy:caddy pebble:pebble openssl:openssl
  /usr/lib/python3/dist-packages/aiosmtpd:python3-aiosmtpd promtool:prometheus zsh:zsh fish:fish
  chromium:chromium chromedriver:chromium-driver ufw:ufw firewalld:firewalld dbus-daemon:dbus
  /usr/lib/python3/dist-packages/psycopg2:python3-psycopg2 wg:wireguard-tools wireguard-go:wireguard-go
  dnsmasq:dnsmasq-base conntrack:conntrack tcpdump:tcpdump iperf3:iperf3 rsync:rsync setfattr:attr
  sshd:openssh-server sudo:sudo'
compose_version=5.5
vault_version=1.21
valkey_version=9.1
traefik_version=3.7
restic_version=0.18
minio_version=2025.01
nomad_version=1.11
biome_version=2.4
# The commit that upgrades are tested from.
released=eec4bee
tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/muster-test

fail() {
  echo "$0: $1" >&2
  exit 1
}

require_root() {
  [ "$(id -u)" = 0 ] ||
    fail "this needs root, for Docker engines in network namespaces. scripts/test --quick does not."
}

is_installed() {
  [ -d "$1" ] || (IFS=: && for folder in $PATH; do [ ! -x "$folder/$1" ] || exit 0; done && exit 1)
}

# Installs Debian packages, and keeps their services from starting now or at the next boot.
install_packages() {
  [ $# -gt 0 ] || return 0
  { [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; } || fail "install these first: $*"
  echo "Installing $*" >&2
  (
    policy=/usr/sbin/policy-rc.d
    kept=$(mktemp -d)
    trap 'rm -f $policy; [ ! -e "$kept/policy" ] || mv "$kept/policy" $policy; rm -r "$kept"' EXIT
    trap 'exit 1' HUP INT TERM
    [ ! -e $policy ] || mv $policy "$kept/policy"
    printf '#!/bin/sh\nexit 101\n' >$policy
    chmod +x $policy
    enabled_units >"$kept/units"
    export DEBIAN_FRONTEND=noninteractive
    if ! { apt-get update && apt-get install -y --no-install-recommends "$@"; } >"$kept/log" 2>&1
    then
      tail -n 30 "$kept/log" >&2
      fail "cannot install $*"
    fi
    enabled_units | grep -vxFf "$kept/units" | while read -r link; do rm -f "$link"; done
  )
}

enabled_units() {
  find /etc/systemd/system -path '*.wants/*' -type l 2>/dev/null || true
}

# Installs the Debian packages of the programs that are missing.
install_programs() {
  PATH=$PATH:/usr/sbin:/sbin
  missing=
  for pair in $programs; do
    is_installed "${pair%:*}" || missing="$missing ${pair#*:}"
  done
  # An image has no libraries for the ordinary build of BusyBox.
  { is_installed busybox && ! ldd "$(command -v busybox)" >/dev/null 2>&1; } ||
    missing="$missing busybox-static"
  # shellcheck disable=SC2086 # A list of words.
  install_packages $missing
}

install_testbed() {
  install_programs
  install_current_docker
  install_mariadb
  install_compose
  install_from_conda_forge vault "$vault_version" "$tool_cache/vault-$vault_version"
  install_from_conda_forge valkey-server "$valkey_version" "$tool_cache/valkey-$valkey_version"
  install_from_conda_forge traefik "$traefik_version" "$tool_cache/traefik-$traefik_version"
  install_from_conda_forge restic "$restic_version" "$tool_cache/restic-$restic_version"
  install_from_conda_forge minio "$minio_version" "$tool_cache/minio-$minio_version" minio-server
}

# Debian 13's Docker, for the engines that tests run beside this machine's own.
install_current_docker() {
  unpack_debian trixie "$tool_cache/debian-13" "$docker_packages" "$docker_programs"
  # A 32-bit dockerd runs on this kernel, and is a node of another architecture.
  unpack_debian trixie:i386 "$tool_cache/debian-13-i386" 'docker.io runc busybox-static' \
    'dockerd runc busybox'
  export MUSTER_TEST_CURRENT_DOCKER="$tool_cache/debian-13/bin"
  export MUSTER_TEST_I386_DOCKER="$tool_cache/debian-13-i386/bin"
}

# Debian 13's, which is the version of the catalogue's image. It runs only in a test image.
install_mariadb() {
  unpack_debian trixie "$tool_cache/debian-13-mariadb" 'mariadb-server-core mariadb-client' ''
  export MUSTER_TEST_MARIADB="$tool_cache/debian-13-mariadb/root"
}

# Makes the tests use Debian unstable's Docker and servers, fetched again when a day old.
use_unstable() {
  folder=$tool_cache/debian-unstable
  servers='haproxy nats-server caddy'
  [ -z "$(find "$folder" -maxdepth 0 -mtime +0 2>/dev/null)" ] || rm -rf "$folder"
  unpack_debian sid "$folder" "$docker_packages $servers" "$docker_programs $servers"
  mkdir -p "$folder/servers"
  for server in $servers; do
    ln -sf "../bin/$server" "$folder/servers"
  done
  PATH=$folder/servers:$PATH
  export MUSTER_TEST_CURRENT_DOCKER="$folder/bin" MUSTER_TEST_UNSTABLE=1
}

# Builds the released commit, out of this clone's history.
install_release() {
  folder=$tool_cache/release-$released
  if [ ! -x "$folder/muster" ]; then
    git cat-file -e "$released^{commit}" 2>/dev/null ||
      fail "the upgrade tests need commit $released. Run: git fetch --unshallow"
    rm -rf "$folder.draft"
    mkdir -p "$folder.draft"
    git archive "$released" | tar -x -C "$folder.draft"
    mv "$folder.draft" "$folder"
  fi
  "$folder/muster" --version >/dev/null
  export MUSTER_TEST_RELEASE="$folder/muster"
}

# Installs while ./muster builds, so that the build counts against no test's time limit.
prepare_testbed() {
  ./muster --help >/dev/null &
  building=$!
  trap 'wait "$building"' EXIT
  install_testbed
  install_release
  trap - EXIT
  wait "$building"
}

# It formats and lints the console's scripts and style sheets.
install_biome() {
  install_from_conda_forge biome "$biome_version" "$tool_cache/biome-$biome_version"
}

install_nomad() {
  install_from_conda_forge nomad "$nomad_version" "$tool_cache/nomad-$nomad_version"
}

# Compose is the oracle for the reader, and a peer in the benchmark.
install_compose() {
  case $(docker-compose version --short 2>/dev/null) in
    "$compose_version".* | "v$compose_version".*) return ;;
  esac
  install_from_conda_forge docker-compose "$compose_version" "$tool_cache/compose-$compose_version"
}

# Puts PROGRAM at VERSION, from the package of its name or from PACKAGE, into FOLDER and on the PATH.
install_from_conda_forge() {
  PATH=$3/bin:$PATH
  [ ! -x "$3/bin/$1" ] || return 0
  command -v micromamba >/dev/null ||
    fail "$1 $2 is missing. Put it in $3/bin, or install micromamba, which then fetches it from \
conda-forge."
  echo "Installing $1 $2 into $3" >&2
  micromamba create --quiet --yes --prefix "$3" --override-channels --channel conda-forge \
    "${4:-$1}=$2" >&2 || fail "cannot install $1"
}

# Gives this run a temporary folder, and a name that every process that it starts inherits.
begin_run() {
  MUSTER_TEST_RUN=$(mktemp -d /tmp/muster-test.XXXXXX)
  chmod 755 "$MUSTER_TEST_RUN"
  export MUSTER_TEST_RUN
  trap end_run EXIT
  trap 'exit 130' HUP INT TERM
}

# The processes that carry this run's name or work in its folder.
run_processes() {
  {
    grep -lzxF "MUSTER_TEST_RUN=$run" /proc/[0-9]*/environ || true
    find /proc/[0-9]*/cwd -maxdepth 0 -lname "$run/*" || true
  } 2>/dev/null | cut -d / -f 3
}

# The fixtures clean up after themselves. This is for a run that was cut short.
end_run() {
  run=$MUSTER_TEST_RUN
  unset MUSTER_TEST_RUN
  # SIGTERM first, so that a Docker engine can stop its containers.
  run_processes | xargs -r kill -TERM 2>/dev/null || true
  for _ in $(seq 20); do
    [ -n "$(run_processes)" ] || break
    sleep 1
  done
  run_processes | xargs -r kill -KILL 2>/dev/null || true
  # Test hosts are named after the pid of their JVM, or of this script.
  for namespace in /run/netns/muster-[0-9]*; do
    owner=${namespace#*/muster-}
    owner=${owner%%-*}
    if [ -e "$namespace" ] && [ -w /run/netns ] && { [ "$owner" = $$ ] || [ ! -d "/proc/$owner" ]; }; then
      ip netns delete "${namespace##*/}" || true
    fi
  done
  cut -d ' ' -f 2 /proc/self/mounts | grep "^$run/" | sort -r | xargs -r umount --lazy || true
  chmod -R u+rwX "$run" && rm -rf "$run"
}
