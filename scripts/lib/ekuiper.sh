# shellcheck shell=bash
# eKuiper, the benchmarks' peer for JSON events. Needs report.sh, cache.sh and Go 1.21 or later.

readonly EKUIPER_MODULE=github.com/lf-edge/ekuiper/v2@v2.4.0

# Prints the path of its server, which the first call builds into the user's cache.
ekuiper_server() {
  local folder
  folder=$(cached ekuiper build_ekuiper <(echo "$EKUIPER_MODULE $(uname -sm)"))
  printf '%s\n' "$folder/kuiperd"
}

# `go install` refuses a module that replaces others. The core has SQL and MQTT, and needs no C.
build_ekuiper() {
  with_progress "fetching eKuiper" env --chdir="$2" go mod download "$EKUIPER_MODULE"
  with_progress "building eKuiper" env --chdir="$(go env GOMODCACHE)/$EKUIPER_MODULE" \
    GOWORK=off CGO_ENABLED=0 go build -tags core -o "$1/kuiperd" ./cmd/kuiperd
}
