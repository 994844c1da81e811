# shellcheck shell=sh
# Makes and runs a Debian 13 virtual machine, whose only network leads to a namespace with no way out.

vm_packages='systemd-sysv dbus dbus-user-session libpam-systemd udev iproute2 procps kmod
  linux-image-cloud-amd64 openssh-server docker.io docker-cli haproxy nats-server ufw firewalld polkitd
  sudo busybox-static wireguard-tools nftables dnsmasq-base conntrack'

install_vm_tools() {
  PATH=$PATH:/usr/sbin:/sbin
  set -- debootstrap qemu-system-x86 e2fsprogs openssh-client iproute2 curl systemd
  [ "$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" = installed ] ||
    install_packages "$@"
}

# Installs Debian 13 into FOLDER, unless that has been done.
make_vm_root() (
  [ ! -d "$1" ] || exit 0
  echo "Installing Debian 13 into $1" >&2
  rm -rf "$1.draft"
  mkdir -p "$1.draft"
  # shellcheck disable=SC2016 # The inner shell fills them in.
  if ! unshare --mount --pid --fork sh -ec '
    debootstrap --variant=minbase trixie "$1" "$2"
    printf "#!/bin/sh\nexit 101\n" >"$1/usr/sbin/policy-rc.d"
    chmod +x "$1/usr/sbin/policy-rc.d"
    mount -t proc proc "$1/proc"
    DEBIAN_FRONTEND=noninteractive chroot "$1" apt-get install --yes --no-install-recommends \
      -o Dpkg::Options::=--force-unsafe-io $3
    chroot "$1" apt-get clean
    rm "$1/usr/sbin/policy-rc.d"
  ' sh "$1.draft" "$(debian_mirror)" "$vm_packages" >"$1.log" 2>&1; then
    tail -n 30 "$1.log" >&2
    fail "cannot install Debian 13"
  fi
  mv "$1.draft" "$1"
)

vm_address=10.77.0.2

# Usage: make_vm_disk ROOT FOLDER FILE...
# Writes FOLDER/disk: ROOT with an address, a key for SSH, and the files in /srv. ROOT stays as it is.
make_vm_disk() (
  root=$1 folder=$2
  shift 2
  added=$folder/added
  mkdir -p "$added/etc/systemd/network" "$added/srv" "$folder/merged"
  install -d -m 700 "$added/root" "$added/root/.ssh"
  cp -R "$@" "$added/srv"
  ssh-keygen -q -t ed25519 -N '' -f "$folder/key"
  cp "$folder/key.pub" "$added/root/.ssh/authorized_keys"
  echo vm >"$added/etc/hostname"
  printf '127.0.0.1 localhost vm\n' >"$added/etc/hosts"
  printf '[Match]\nName=en* eth0\n[Network]\nAddress=%s/24\nLinkLocalAddressing=no\n' "$vm_address" \
    >"$added/etc/systemd/network/lan.network"
  mkdir "$folder/work"
  # shellcheck disable=SC2016 # The inner shell fills them in.
  unshare --mount sh -ec '
    mount -t overlay overlay -o "lowerdir=$1,upperdir=$2/added,workdir=$2/work" "$2/merged"
    systemctl --quiet --root="$2/merged" enable systemd-networkd
    for unit in firewalld haproxy nats-server; do
      [ ! -f "$1/usr/lib/systemd/system/$unit.service" ] || systemctl --quiet --root="$2/merged" disable "$unit"
    done
    mke2fs -q -t ext4 -d "$2/merged" "$2/disk" 6G
  ' sh "$root" "$folder" >"$folder/disk.log" 2>&1 || fail "cannot make the disk: $(cat "$folder/disk.log")"
)

# Usage: start_vm ROOT FOLDER
# It is emulated, so it needs no KVM. The namespace is named as a test host's, for end_run to find.
start_vm() {
  vm_folder=$2 vm_namespace=muster-$$-vm
  ip netns add "$vm_namespace"
  beside_vm ip tuntap add tap0 mode tap
  beside_vm ip address add 10.77.0.1/24 dev tap0
  beside_vm ip link set tap0 up
  beside_vm qemu-system-x86_64 -accel tcg,thread=multi -cpu Westmere -smp 2 -m 3072 -display none \
    -serial "file:$2/console" -kernel "$1/vmlinuz" -initrd "$1/initrd.img" \
    -append 'root=/dev/vda rw console=ttyS0 quiet mitigations=off systemd.default_timeout_start_sec=600' \
    -drive "file=$2/disk,format=raw,if=virtio,cache=unsafe" \
    -netdev tap,id=lan,ifname=tap0,script=no,downscript=no -device virtio-net-pci,netdev=lan \
    -device virtio-rng-pci -daemonize
}

# Runs a program outside the machine, on its network.
beside_vm() {
  nsenter "--net=/run/netns/$vm_namespace" "$@"
}

# Usage: log_in USER SCRIPT
log_in() {
  beside_vm ssh -n -F none -i "$vm_folder/key" -o BatchMode=yes -o ConnectTimeout=60 -o LogLevel=ERROR \
    -o ServerAliveInterval=30 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null \
    "$1@$vm_address" "set -e; $2"
}
