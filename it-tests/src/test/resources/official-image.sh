# shellcheck shell=bash
# Stands in for `docker run` of hivemq/hivemq-ce, where there is no engine. The image's files are in
# $IMAGE. Mounts become copies, and the broker runs as user 10000 if the test runs as root.

((EUID == 0)) || chown() { :; }

docker() {
  [[ $1 == run ]]
  export HIVEMQ_ALLOW_ALL_CLIENTS=true
  local source target
  while (($# > 1)); do
    case $1 in
      -e) export "${2?}" ;;
      -v)
        IFS=: read -r source target _ <<< "$2"
        if [[ $source == /* ]]; then
          rm -rf -- "$IMAGE$target"
          cp -a -- "$source" "$IMAGE$target"
          [[ $2 != *:ro ]] || chmod -R a-w -- "$IMAGE$target"
        fi
        ;;
    esac
    shift
  done
  [[ $1 == hivemq/hivemq-ce:* ]]

  # The image's entry point removes allow-all by one variable, and its run.sh opens JMX by another.
  [[ $HIVEMQ_ALLOW_ALL_CLIENTS == true ]] || rm -rf -- "$IMAGE/opt/hivemq/extensions/hivemq-allow-all-extension"
  if [[ ${HIVEMQ_JMX_ENABLED:-true} == true ]]; then
    echo 'the image would open JMX' >&2
    return 1
  fi

  local as_user=()
  ((EUID != 0)) || as_user=(setpriv --reuid=10000 --regid=0 --clear-groups)
  mkdir -p -- "$IMAGE"/opt/hivemq/{data,log}
  chmod 775 -- "$IMAGE"/opt/hivemq{,/data,/log}
  cd -- "$IMAGE/opt/hivemq" || return
  exec "${as_user[@]}" java -Xmx1g -Djava.io.tmpdir="$PWD" -Duser.home="$PWD" -Dhivemq.home="$PWD" -cp 'bin/*' com.hivemq.HiveMQServer
}
