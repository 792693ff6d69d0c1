# shellcheck shell=bash
# MQTT.js for the tests of the proxy, and the check of our JavaScript. Needs report.sh and cache.sh.

readonly NODE_CLIENT=it-tests/node

# Prints a cached folder that holds the pinned packages.
node_modules() {
  local folder
  # The type checker is a native program.
  folder=$(cached node build_node_modules "$NODE_CLIENT/package-lock.json" <(uname -sm))
  printf '%s\n' "$folder/node_modules"
}

build_node_modules() {
  cp -- "$NODE_CLIENT"/package{,-lock}.json "$1"
  with_progress "installing the Node packages" env --chdir="$1" \
    npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier
}

# lint_node MODULES
lint_node() (
  # The checker looks for packages only beside and above a source.
  work=$(mktemp -d)
  trap 'rm -rf -- "$work"' EXIT
  cp -- "$NODE_CLIENT"/{tsconfig.json,*.js} examples/node/*.js "$work"
  ln -s -- "$1" "$work/node_modules"
  "$1/.bin/tsc" --project "$work"
)
