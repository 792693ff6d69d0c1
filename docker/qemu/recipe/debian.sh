# shellcheck shell=bash
# Fetches Debian trixie's arm64 packages. apt checks the archive's signature and each file's hash,
# but keeps its state in a folder of ours: that needs no root and leaves the host's packages alone.

# Only Debian's main archive has an "-updates" suite. Failing that, its path gives it away.
host_mirror() {
  # shellcheck disable=SC2016 # apt expands these
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' | awk '
    !by_suite && $1 ~ /^(bookworm|trixie|stable|oldstable)-updates$/ { by_suite = $2 }
    !by_path && $2 ~ /\/debian\/?$/ { by_path = $2 }
    END { print by_suite ? by_suite : by_path }'
}

# open_archive WORK_DIR (deb|deb-src)...
open_archive() {
  archive_dir=$1/apt
  shift
  local mirror=${DEBIAN_MIRROR:-$(host_mirror)} type
  [[ $mirror ]] || die "apt's sources name no Debian mirror; set DEBIAN_MIRROR to the URL of one"
  mkdir -p "$archive_dir"/{lists/partial,cache/archives/partial,none,downloads}
  touch "$archive_dir/status"
  for type; do
    echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages,Sources] $mirror trixie main"
  done > "$archive_dir/sources.list"
  # Read after the host's configuration: its proxies still apply, its hooks and pins do not.
  cat > "$archive_dir/apt.conf" << END
#clear APT::Update;
#clear APT::Architectures;
#clear APT::Default-Release;
APT::Architecture "arm64";
APT::Architectures { "arm64"; };
APT::Get::AllowUnauthenticated "false";
APT::Sandbox::User "$(id -un)";
Acquire::AllowInsecureRepositories "false";
Acquire::Retries "3";
Dir::Cache "$archive_dir/cache";
Dir::Etc::Preferences "$archive_dir/none/preferences";
Dir::Etc::PreferencesParts "$archive_dir/none";
Dir::Etc::SourceList "$archive_dir/sources.list";
Dir::Etc::SourceParts "$archive_dir/none";
Dir::State::Lists "$archive_dir/lists";
Dir::State::Status "$archive_dir/status";
END
  with_progress "reading Debian's arm64 package index" archive apt-get -q update --error-on=any
}

archive() {
  LC_ALL=C env --chdir="$archive_dir/downloads" "$1" -c "$archive_dir/apt.conf" "${@:2}"
}

# unpack_packages DIR PACKAGE...
unpack_packages() {
  local dir=$1 package
  shift
  with_progress "fetching $*" archive apt-get -q download "$@"
  for package; do
    dpkg-deb --extract "$archive_dir/downloads/$package"_*.deb "$dir"
  done
}

# unpack_upstream_source DIR SOURCE_PACKAGE
unpack_upstream_source() {
  with_progress "fetching the source of $2" archive apt-get -q source --download-only "$2"
  mkdir "$1"
  tar -xf "$archive_dir/downloads/$2"_*.orig.tar.?z -C "$1" --strip-components=1 --no-same-owner
}

# Prints the versioned package that a metapackage stands for.
resolve_metapackage() {
  archive apt-cache depends "$1" | awk '$1 == "Depends:" && !found++ { print $2 }'
}
