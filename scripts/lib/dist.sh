# shellcheck shell=bash
# Keeps cli/target/dist as new as the sources. Needs report.sh, host-tools.sh, java.sh and $ROOT.
#
# The folder itself is the evidence, so a build by Maven alone counts. Our own builds also leave
# stamps, because Maven rewrites nothing when a changed file turns out not to matter.

readonly DIST=$ROOT/cli/target/dist
readonly BUILDING_STAMP=$ROOT/cli/target/dist.building
readonly BUILT_STAMP=$ROOT/cli/target/dist.built
readonly TA_BUILT_STAMP=$ROOT/cli/target/dist.built-for-optee

# update_dist (simulator|qemu)
update_dist() {
  local tee=$1 options=()
  is_up_to_date "$tee" && return

  # The lock is on the checkout itself, as `mvn clean` would delete a lock file.
  local lock
  exec {lock}< "$ROOT"
  if ! flock --nonblock "$lock"; then
    say "waiting for another build"
    flock "$lock"
  fi
  if ! is_up_to_date "$tee"; then
    require_jdk
    require_tools build
    [[ $tee != qemu ]] || options=("-Doptee.sdk=$("$ROOT/docker/qemu/sdk")")
    mkdir -p "${BUILDING_STAMP%/*}"
    touch "$BUILDING_STAMP"
    with_progress "building" env --chdir="$ROOT" \
      mvn -B -Dquick -Dmaven.test.skip -pl cli -am "${options[@]}" package
    [[ -d $DIST/lib ]] || die "the build did not make $DIST/lib"
    # The stamps bear the time of the build's start: a file edited since may have been missed.
    [[ $tee != qemu ]] || touch --reference="$BUILDING_STAMP" "$TA_BUILT_STAMP"
    mv "$BUILDING_STAMP" "$BUILT_STAMP"
  fi
  exec {lock}<&-
}

is_up_to_date() {
  is_dist_fresh && { [[ $1 != qemu ]] || are_tas_fresh; }
}

is_dist_fresh() {
  [[ -d $DIST/lib && ! -e $BUILDING_STAMP ]] || return 1
  local built_at pom sources=("$ROOT/pom.xml" "$ROOT/.mvn")
  for pom in "$ROOT"/{,tools/}*/pom.xml; do
    [[ $pom == "$ROOT"/@(it-tests|bench|release)/pom.xml ]] || sources+=("${pom%/*}")
  done
  # The latest build is the one that last changed an inode. Modification times in the folder tell
  # nothing: a reproducible build sets them to a constant.
  built_at=$({
    find "$DIST" -printf '%C@ %C@\n'
    [[ ! -e $BUILT_STAMP ]] || find "$BUILT_STAMP" -printf '%C@ %T@\n'
  } | sort -n -s -k 1,1 | tail -n 1)
  ! has_source_newer_than "${built_at#* }" "${sources[@]}"
}

# Goes by the TAs where they are made, since a build without the dev kit may copy stale ones anew.
are_tas_fresh() {
  local packaged=("$DIST"/extension/propolis/ta/*.ta) built_at
  [[ -e ${packaged[0]} ]] || return 1
  built_at=$(find "$ROOT/ta/target" "$TA_BUILT_STAMP" \
    \( -name '*.ta' -o -name "${TA_BUILT_STAMP##*/}" \) -printf '%T@\n' 2> /dev/null | sort -n | tail -n 1)
  ! has_source_newer_than "${built_at:-0}" "$ROOT/ta" "$ROOT/jni-tee"
}

# has_source_newer_than EPOCH_SECONDS PATH...
# Folders count, as they show deletions; but not a module's own, which every build touches.
has_source_newer_than() {
  local time=$1
  shift
  # A process substitution would not be waited for, and Java would inherit it as a zombie.
  [[ -n $(find "$@" \( -name target -o -name test -o -name '*.md' -o -name dependency-reduced-pom.xml \) \
    -prune -o -newermt "@$time" ! -exec test -e '{}/pom.xml' ';' -print -quit 2> /dev/null) ]]
}
