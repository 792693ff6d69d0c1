# shellcheck shell=bash
# A cache of folders that never change once they exist.

# cached NAME BUILDER INPUT_FILE...
# Prints the folder for these inputs. If there is none, `BUILDER OUTPUT_DIR WORK_DIR` fills it first.
cached() {
  local name=$1 builder=$2 root key entry
  shift 2
  root=$(realpath -m -- "${PROPOLIS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/propolis}")
  key=$(cat -- "$@" | sha256sum)
  entry=$root/$name-${key:0:16}
  [[ -d $entry ]] || build_entry "$entry" "$builder" >&2
  printf '%s\n' "$entry"
}

# The entry appears by one rename, so an interrupted build leaves nothing that looks finished.
build_entry() (
  local entry=$1 builder=$2
  umask 022
  mkdir -p "${entry%/*}"
  exec {lock}> "$entry.lock"
  if ! flock --nonblock "$lock"; then
    say "waiting for another build of ${entry##*/}"
    flock "$lock"
  fi
  [[ ! -d $entry ]] || return 0

  rm -rf "$entry.partial"
  mkdir "$entry.partial"
  # Not under TMPDIR or the cache: the firmware's makefiles cannot cope with spaces or commas.
  work=$(mktemp -d /tmp/propolis-build.XXXXXX)
  trap 'rm -rf "$work"' EXIT
  "$builder" "$entry.partial" "$work"
  sync --file-system "$entry.partial"
  mv -T "$entry.partial" "$entry"
)
