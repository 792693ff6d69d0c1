# shellcheck shell=bash
# What every command in this folder starts with.

set -euo pipefail
shopt -s inherit_errexit

QEMU_DIR=$(realpath "${BASH_SOURCE[0]%/*}/..")
readonly QEMU_DIR

# shellcheck source=../../../scripts/lib/report.sh
source "$QEMU_DIR/../../scripts/lib/report.sh"
# shellcheck source=../../../scripts/lib/host-tools.sh
source "$QEMU_DIR/../../scripts/lib/host-tools.sh"

# Prints the comment at the head of the running command, which is its manual.
print_usage() {
  sed -n '2,/^$/s/^# \?//p' "$0"
}

usage_error() {
  say "$@"
  print_usage >&2
  exit 2
}

# require_number OPTION VALUE MAXIMUM
require_number() {
  if [[ ! $2 =~ ^[1-9][0-9]{0,8}$ ]] || (($2 > $3)); then
    usage_error "$1 needs a number from 1 to $3"
  fi
}
