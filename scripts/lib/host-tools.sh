# shellcheck shell=bash
# The tools that the host needs, by Debian package, and their installation. Needs report.sh.

# Debian keeps mke2fs off an ordinary user's PATH, although it needs no privilege.
PATH=$PATH:/usr/sbin:/sbin

packages_for() {
  case $1 in
    build) echo maven gcc libc6-dev make libssl-dev ;;
    quick-test) echo openssl gnutls-bin libasan8 libubsan1 ;;
    test)
      packages_for quick-test
      packages_for node
      echo git clang-format clang-tidy shellcheck python3-venv \
        chromium chromium-driver mosquitto mosquitto-clients curl jq faketime unzip postgresql
      ;;
    node) echo nodejs npm ;;
    containers) echo docker-compose npm systemd ;;
    bench) echo mosquitto util-linux ;;
    plot) echo gnuplot-nox jq ;;
    sdk) echo debian-archive-keyring ;;
    guest)
      echo debian-archive-keyring qemu-system-arm socat cpio e2fsprogs xz-utils util-linux \
        gcc libc6-dev make libssl-dev python3-cryptography
      # On an arm64 host the native compiler answers to the cross compiler's name.
      [[ $HOSTTYPE == aarch64 ]] || echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross
      ;;
    *) die "unknown group of tools: $1" ;;
  esac
}

# Looks for what a package provides, so that a tool installed some other way counts too.
is_provided() {
  case $1 in
    chromium-driver) command -v chromedriver ;;
    debian-archive-keyring) [[ -r /usr/share/keyrings/debian-archive-keyring.gpg ]] ;;
    e2fsprogs) command -v mke2fs ;;
    gcc-aarch64-linux-gnu) command -v aarch64-linux-gnu-gcc ;;
    gnuplot-nox) command -v gnuplot ;;
    gnutls-bin) command -v gnutls-cli ;;
    libasan8) compgen -G '/usr/lib/*/libasan.so.*' ;;
    libc6-dev) [[ -r /usr/include/stdio.h ]] ;;
    libc6-dev-arm64-cross) [[ -r /usr/aarch64-linux-gnu/include/stdio.h ]] ;;
    libssl-dev) [[ -r /usr/include/openssl/evp.h ]] ;;
    libubsan1) compgen -G '/usr/lib/*/libubsan.so.*' ;;
    maven) command -v mvn ;;
    mosquitto-clients) command -v mosquitto_pub ;;
    nodejs) command -v node ;;
    postgresql) command -v initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' ;;
    python3-cryptography) [[ -d /usr/lib/python3/dist-packages/cryptography ]] ;;
    python3-venv) python3 -c 'import ensurepip, venv' 2> /dev/null ;;
    qemu-system-arm) command -v qemu-system-aarch64 ;;
    systemd) command -v systemd-analyze ;;
    util-linux) command -v setpriv ;;
    xz-utils) command -v xz ;;
    *) command -v "$1" ;;
  esac > /dev/null
}

# require_tools GROUP...
# An entry point names all its groups in one call, so that one command installs all that it lacks.
require_tools() {
  local group package missing=()
  for group; do
    for package in $(packages_for "$group"); do
      is_provided "$package" || [[ " ${missing[*]} " == *" $package "* ]] || missing+=("$package")
    done
  done
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

install_packages() {
  command -v apt-get > /dev/null || die "install your system's equivalents of these Debian packages: $*"
  local as_root=()
  if ((EUID != 0)); then
    may_sudo "$@" || die "tools are missing. Install them with:"$'\n'"  $(install_command "$@")"
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  # One unreachable third-party source fails the update, yet need not stop the installation.
  (with_progress "updating the package lists" "${apt[@]}" update) || say "trying the lists at hand"
  with_progress "installing $*" "${apt[@]}" install -y --no-install-recommends "$@"
}

may_sudo() {
  command -v sudo > /dev/null || return 1
  sudo -n true 2> /dev/null && return
  [[ -t 2 ]] || return 1
  say "sudo is needed to install: $*"
  sudo -v
}

install_command() {
  local root_shell='su -c'
  if command -v sudo > /dev/null; then root_shell='sudo sh -c'; fi
  echo "$root_shell 'apt-get update && apt-get install -y --no-install-recommends $*'"
}
