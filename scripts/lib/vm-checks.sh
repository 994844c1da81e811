# shellcheck shell=sh
# Boots the virtual machine with the package on its disk, and checks what happens in it.

. scripts/lib/testbed.sh
. scripts/lib/vm.sh

step() {
  echo "[$(($(date +%s) - began)) s] $1"
}

give_up() {
  cat "$work/output" >&2
  tail -n 20 "$work/console" >&2
  log_in root 'journalctl --no-pager -n 40 -u muster; muster doctor' >&2 || true
  fail "failed: $1"
}

# Usage: check COMMAND...
check() {
  "$@" >"$work/output" 2>&1 || give_up "$*"
}

# Usage: says PATTERN COMMAND... Whatever the command's exit code is.
says() {
  pattern=$1
  shift
  "$@" >"$work/output" 2>&1 || true
  grep -qE -- "$pattern" "$work/output" || give_up "no '$pattern' from $*"
}

eventually() {
  deadline=$(($(date +%s) + 900))
  until "$@" >"$work/output" 2>&1; do
    [ "$(date +%s)" -lt "$deadline" ] || give_up "waiting for $*"
    sleep 5
  done
}

# Usage: boot_vm DEB [FILE...]    (makes the .deb if DEB is empty; the files go to /srv)
# The machine then has ufw on, and the image busybox:test.
boot_vm() {
  deb=$1
  shift
  require_root
  install_vm_tools
  root=$tool_cache/vm-$(echo "$vm_packages" | sha256sum | cut -c 1-8)
  make_vm_root "$root"
  # The build must not count as one of this run's processes.
  ./muster --version >/dev/null
  begin_run
  work=$MUSTER_TEST_RUN
  began=$(date +%s)

  step "Making the package and the disk"
  if [ -z "$deb" ]; then
    scripts/package --out "$work/package" >"$work/output" 2>&1 || fail "$(cat "$work/output")"
    deb=$(echo "$work"/package/*.deb)
  fi
  make_vm_disk "$root" "$work" "$deb" "$@"

  step "Booting"
  start_vm "$root" "$work"
  eventually log_in root 'systemctl is-active docker'
  check log_in root '
    mkdir -p image/bin && cp /bin/busybox image/bin && ln -s busybox image/bin/sh
    tar -C image -c . | docker import - busybox:test
    ufw allow 22/tcp && ufw --force enable'
}
