# shellcheck shell=bash
# Messages and progress. All of it goes to stderr, because stdout carries results.

say() {
  printf 'propolis: %s\n' "$*" >&2
}

die() {
  say "$@"
  exit 1
}

# with_progress LABEL COMMAND...
# Runs a long, talkative command with no stdin. Shows its latest line now and then, and the end of
# its output if it fails.
with_progress() {
  local label=$1 log status=0
  shift
  say "$label"
  log=$(mktemp --tmpdir propolis-XXXXXX.log)
  "$@" < /dev/null 2>&1 | tee "$log" | show_latest_line || status=$?
  if ((status != 0)); then
    tail -n 40 "$log" >&2
    die "$label: failed with status $status; the whole output is in $log"
  fi
  rm "$log"
}

show_latest_line() {
  local -r interval=10 started=$SECONDS
  local line latest='' due=$((SECONDS + interval))
  # A status above 128 is a timeout: the command is silent but still running.
  while IFS= read -r -t 1 line || (($? > 128)); do
    latest=${line:-$latest}
    if ((SECONDS >= due)); then
      printf '  %4d s  %.100s\n' "$((SECONDS - started))" "$latest" >&2
      due=$((SECONDS + interval))
    fi
  done
}
