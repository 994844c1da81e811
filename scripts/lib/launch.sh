# shellcheck shell=sh disable=SC2154 # The caller sets $muster_root and $muster_jdk.
# What the launcher, its build and the packages share.
#
# Each JDK has a file .build/JDK-NAME.current that names its build. The file's time is that at which
# the build began, so an edit made during the build leads to another.

current_file() {
  muster_current=${muster_jdk%/}
  muster_current=$muster_root/.build/${muster_current##*/}.current
}

# Sets $muster_build, and fails if that is gone or was made for another checkout.
read_build() {
  current_file
  [ -f "$muster_current" ] && IFS= read -r muster_build <"$muster_current" &&
    [ "${muster_build%/*}" = "$muster_root/.build" ] && [ -d "$muster_build/lib" ]
}

# Compares ctimes, which also reveal files that were deleted or restored with their old dates.
find_current_build() {
  read_build && [ -z "$(find -H "$muster_root/pom.xml" "$muster_root/src/main" \
    "$muster_root/scripts/lib" "$muster_root/packaging" "$muster_jdk/release" -cnewer "$muster_current" -print -quit)" ]
}

# What goes into each build beside its jars, so that it can be installed on other machines.
# shellcheck disable=SC2034 # The build and the packages read it.
muster_scripts='scripts/lib/launch.sh packaging/muster.sh packaging/prune.sh'

# The AOT caches only work under the flags that they were trained with. At exit Java would wait 300 ms
# for any thread in a system call, as its socket poller always is.
muster_java_flags='-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xlog:disable -XX:UserThreadWaitAttemptsAtExit=0'

# Java takes the encoding of file names and arguments from the locale alone; CallerLocaleRestorer puts the
# caller's LC_ALL back.
use_utf8() {
  export MUSTER_CALLER_LC_ALL="${LC_ALL+=$LC_ALL}"
  export LC_ALL=C.UTF-8
}

exec_java() {
  use_utf8
  set -f
  # shellcheck disable=SC2086 # The variables are lists of words.
  exec ${muster_wrapper:-} "$muster_jdk/bin/java" $muster_java_flags \
    --enable-native-access=ALL-UNNAMED ${muster_flags:-} ${MUSTER_JAVA_OPTIONS:-} \
    "-Dmuster.build=${muster_build##*/}" -cp "$muster_build/lib/${muster_jars:-*}" "$@"
}

find_home() {
  muster_home=${MUSTER_HOME:-${XDG_STATE_HOME:-${HOME:-}/.local/state}/muster}
}

# Chooses the build in folder $1, which has a Java runtime of its own.
use_build() {
  muster_build=$1 muster_jdk=$1/runtime muster_jars=
  [ ! -f "$1/lib/all.jar" ] || muster_jars=all.jar
}

# Hands the command to the build that `node upgrade` has put in this one's place, or is trying. That
# build's own script runs it, so every later version has to take these variables and run_muster.
follow_upgrade() {
  [ -z "${muster_installed:-}" ] || return 0
  muster_installed=${muster_build##*/} muster_installed_jdk=$muster_jdk
  find_home
  muster_upgrade=${MUSTER_TRIAL:-$muster_home/upgrade/for-$muster_installed}
  # Root must not run what another user has put in a home.
  # shellcheck disable=SC3067 # dash, BusyBox and bash all have -O.
  [ -O "$muster_upgrade/launch.sh" ] && [ -O "$muster_home" ] || return 0
  use_build "$(readlink -f -- "$muster_upgrade")"
  # shellcheck source=/dev/null
  . "$muster_build/launch.sh"
  run_muster "$@"
}

# Sets $muster_own_jar to Muster's own jar, which is all that the resident's client needs.
find_own_jar() {
  for muster_own_jar in "$muster_build"/lib/muster-*.jar; do :; done
}

# Sets $muster_socket, and fails if this command needs a process of its own: it stays, changes the
# machine, reads a password from the terminal, or names one of the caller's open files.
find_resident() {
  [ "${MUSTER_RESIDENT:-1}" != 0 ] && [ -z "${MUSTER_JAVA_OPTIONS:-}" ] && [ -f "$muster_build/client.aot" ] || return
  case "${1:-} ${2:-}" in
    'serve '* | 'boot '* | 'install '* | 'restore '* | 'store '* | 'console '* | 'doctor '* | 'shutdown '*) return 1 ;;
    'node run' | 'node doctor' | 'node -'* | --json* | --org*) return 1 ;;
    'notify add' | 'notify -'*) [ ! -t 0 ] || return ;;
    'secret '*) case $2 in ls | get | rm | refresh | rollback) ;; *) [ ! -t 0 ] || return ;; esac ;;
  esac
  case "$*" in
    */dev/fd/* | */dev/std* | */dev/tty* | */proc/* | node*--ssh*) return 1 ;;
  esac
  find_home
  muster_socket=$muster_home/cli/${muster_build##*/}
  # A socket's path ends at 107 bytes.
  # shellcheck disable=SC3067 # dash, BusyBox and bash all have -O.
  [ "${muster_home#/}" != "$muster_home" ] && [ -O "$muster_home" ] && [ "${#muster_socket}" -lt 100 ]
}

exec_client() {
  find_own_jar
  use_utf8
  # shellcheck disable=SC2086 # A list of words.
  exec "$muster_jdk/bin/java" $muster_java_flags "-XX:AOTCache=$muster_build/client.aot" \
    "-Dmuster.launcher=$muster_launcher" -cp "$muster_own_jar" dev.muster.cli.resident.ResidentClient "$muster_socket" "$@"
}

# Runs a command. $1 is the script that was called, which `install` puts in its unit.
run_muster() {
  follow_upgrade "$@"
  muster_launcher=$1
  shift
  case "${1:-} ${2:-}" in
    'serve '* | 'node run' | 'boot '*)
      # These run for long, so they get a small heap that shrinks, and the flags of BackgroundJvm.
      # Without the optimising compiler, Java hashes and encrypts at a tenth of the speed.
      muster_flags='-XX:TieredStopAtLevel=4 -XX:-ShrinkHeapInSteps -XX:TrimNativeHeapInterval=5000 -XX:+UseCompactObjectHeaders
        -XX:+ExitOnOutOfMemoryError -XX:CompileCommand=quiet
        -XX:CompileCommand=CompileThresholdScaling,com.sun.crypto.provider.*::*,0.02'
      if [ "$1" = serve ]; then
        # In a large fleet, a young generation that grows with the old one spares many collections.
        muster_flags="$muster_flags -Xms48m -Xmx1200m -XX:NewSize=32m -XX:MaxNewSize=160m
          -XX:MinHeapFreeRatio=25 -XX:MaxHeapFreeRatio=40"
      else
        muster_flags="$muster_flags -Xms16m -Xmx1g -Xmn8m -XX:MinHeapFreeRatio=10 -XX:MaxHeapFreeRatio=25"
      fi
      # Only controllers use a cache: it costs memory, and a node has less to spare.
      if [ "$1" = serve ] && [ -f "$muster_build/controller.aot" ]; then
        set -- "-XX:AOTCache=$muster_build/controller.aot" dev.muster.Main "$@"
      else
        set -- dev.muster.Main "$@"
      fi
      ;;
    *)
      muster_flags=
      if find_resident "$@"; then
        [ ! -S "$muster_socket" ] || exec_client "$@"
        set -- "-Dmuster.resident=$muster_socket" dev.muster.Main "$@"
      else
        set -- dev.muster.Main "$@"
      fi
      [ ! -f "$muster_build/cli.aot" ] || set -- "-XX:AOTCache=$muster_build/cli.aot" "$@"
      ;;
  esac
  exec_java "-Dmuster.launcher=$muster_launcher" "-Dmuster.installed=$muster_installed" \
    "-Dmuster.installed.java=$muster_installed_jdk" "$@"
}

# Writes the build's AOT caches, with its drafts and training.log in folder $1. They hold no machine
# code, which would suit only this machine's processor.
train_caches() {
  muster_scratch=$(mktemp -d)
  if (
    muster_wrapper='timeout --foreground --kill-after=5 180'
    export MUSTER_HOME="$muster_scratch/home" MUSTER_JAVA_OPTIONS=
    find_own_jar
    # shellcheck disable=SC2086 # A list of words.
    muster_client=$(printf '%s\n' $muster_java_flags -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching \
      "-XX:AOTCacheOutput=$1/draft.aot-client" -cp "$muster_own_jar")
    exec_java -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching "-XX:AOTCacheOutput=$1/draft.aot" \
      "-Dmuster.training.cache=$1/draft.aot-controller" "-Dmuster.training.client=$muster_client" \
      dev.muster.cli.packaging.AotTraining "$muster_scratch"
  ) >"$1/training.log" 2>&1 && [ -s "$1/draft.aot" ]; then
    [ ! -s "$1/draft.aot-controller" ] || mv "$1/draft.aot-controller" "$muster_build/controller.aot"
    [ ! -s "$1/draft.aot-client" ] || mv "$1/draft.aot-client" "$muster_build/client.aot"
    mv "$1/draft.aot" "$muster_build/cli.aot"
  fi
  rm -rf "$muster_scratch" "$1"/draft.aot*
  [ -f "$muster_build/cli.aot" ]
}
