# shellcheck shell=bash
# Finds the JDK the way Maven does. Needs report.sh.

# jdk_tool NAME
# Prints the path of a JDK program, from JAVA_HOME if that is set and otherwise from the PATH.
jdk_tool() {
  if [[ ${JAVA_HOME-} ]]; then
    [[ -x $JAVA_HOME/bin/$1 ]] || die "JAVA_HOME is not a JDK: there is no $JAVA_HOME/bin/$1"
    printf '%s\n' "$JAVA_HOME/bin/$1"
  else
    command -v "$1" || die "$1 is not on the PATH; install a JDK, version 17 or later"
  fi
}

require_jdk() {
  local javac version
  javac=$(jdk_tool javac) || exit
  version=$("$javac" -version 2>&1) || die "$javac does not run: $version"
  if [[ ! $version =~ javac\ ([0-9]+) ]] || ((BASH_REMATCH[1] < 17)); then
    die "a JDK of version 17 or later is needed; $javac is $version"
  fi
}
