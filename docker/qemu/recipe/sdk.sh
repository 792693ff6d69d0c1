# shellcheck shell=bash
# OP-TEE itself, the dev kit that builds TAs for it, and the client library with its headers.

build_sdk() {
  local output=$1 work=$2
  open_archive "$work" deb
  unpack_packages "$output" optee-os optee-os-dev optee-client-dev libteec2
}
