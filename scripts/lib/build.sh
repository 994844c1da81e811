#!/bin/sh
# Builds the jars and the AOT caches into .build/HASH, which never changes afterwards.
#
# Usage: build.sh ROOT JDK

set -eu
muster_root=$1
muster_jdk=$2
builds=$muster_root/.build

# shellcheck source=scripts/lib/jdk.sh
. "$muster_root/scripts/lib/jdk.sh"
# shellcheck source=scripts/lib/launch.sh
. "$muster_root/scripts/lib/launch.sh"

fail() {
  echo "muster: $1"
  exit 1
}

compile() {
  rm -rf "$builds/maven"
  if ! JAVA_HOME=$muster_jdk LC_ALL=C.UTF-8 mvn -B -q -Dstyle.color=never -Plauncher \
    compile jar:jar dependency:copy-dependencies >"$builds/build.log" 2>&1; then
    sed '/To see the full stack trace/,$d' "$builds/build.log" | head -n 40
    fail "the build failed. All of its output is in $builds/build.log."
  fi
}

# Puts SQLite's library beside the jars in $1, where store.Sqlite looks for it.
unpack_sqlite() (
  cd "$1"
  library=org/sqlite/native/Linux/$(uname -m)/libsqlitejdbc.so
  "$muster_jdk/bin/jar" --extract --file sqlite-jdbc-*-natives-linux.jar "$library"
  [ ! -f "$library" ] || mv "$library" .
  rm -rf org
)

# A stale AOT cache would run old code, so everything that it depends on is in the name.
install_jars() {
  hash=$({
    echo "$muster_root"
    # shellcheck disable=SC2086 # A list of words.
    cat "$muster_jdk/release" $muster_scripts
    cd "$builds/maven/lib" && LC_ALL=C sha256sum -- *
  } | sha256sum | cut -c 1-16)
  muster_build=$builds/$hash
  mkdir -p "$muster_build"
  if [ ! -d "$muster_build/lib" ]; then
    jars=$builds/maven/lib
    unpack_sqlite "$jars"
    # shellcheck disable=SC2086 # A list of words.
    cp $muster_scripts "$muster_build"
    mv "$jars" "$muster_build/lib"
  fi
  rm -rf "$builds/maven"
}

train() {
  [ ! -f "$muster_build/cli.aot" ] || return 0
  echo "muster: preparing a fast start..."
  train_caches "$builds" ||
    echo "muster: that failed, so commands will start more slowly. See $builds/training.log."
}

# Keeps a build that is current, whose jars are open, or that a command may have just chosen.
prune() {
  for old in "$builds"/????????????????; do
    if [ -d "$old" ] && ! grep -qxF "$old" "$builds"/*.current &&
      [ -z "$(find "$old" -maxdepth 0 -mmin -2)" ] &&
      [ -z "$(find /proc/[0-9]*/fd -lname "*/.build/${old##*/}/*" -print -quit 2>/dev/null)" ]; then
      rm -rf "$old"
    fi
  done
}

build() {
  ! find_current_build || return 0
  require_maven
  echo "muster: building, which takes a minute or two the first time..."
  ! read_build || touch "$muster_build"
  touch "$builds/began"
  compile
  install_jars
  train
  echo "$muster_build" >"$builds/next"
  touch -r "$builds/began" "$builds/next"
  mv "$builds/next" "$muster_current"
  prune
}

cd "$muster_root"
case $muster_root in
  *:*) fail "Java cannot load jars from a path with a colon. Move $muster_root." ;;
esac
{ mkdir -p "$builds" && [ -w "$builds" ]; } 2>/dev/null ||
  fail "a build is due, and $builds cannot be written. Run ./muster once as the folder's owner."

exec 9>"$builds/lock"
if ! flock -n 9; then
  echo "muster: waiting for another command's build..."
  flock 9
fi
# In a subshell without the lock's descriptor, which no child may keep.
(exec 9>&- && build)
