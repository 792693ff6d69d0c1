# shellcheck shell=bash
# One boot of the guest: prepare_machine, stage files, start_machine, await_machine.

# shellcheck source=images.sh
source "$QEMU_DIR/lib/images.sh"
# shellcheck source=../recipe/memory-map.sh
source "$QEMU_DIR/recipe/memory-map.sh"

readonly EXIT_TIMED_OUT=124 EXIT_GUEST_FAILED=125
readonly PAYLOAD_SPARE_MIB=512 STATE_DISK_SIZE=4G
# An emulated CPU does not speculate, so the mitigations would only slow each system call.
readonly KERNEL_OPTIONS='console=ttyAMA0 quiet panic=-1 mitigations=off'

qemu_options=() cpus=2
qemu_pid='' deadline='' control='' status_file='' linux_log=''

# Sets two folders for the caller to fill. The guest sees $overlay at / and $payload at /payload.
# It runs the overlay's /job.
prepare_machine() {
  guest=$("$QEMU_DIR/build")
  # What is staged holds secrets.
  umask 077
  staging=$(mktemp -d --tmpdir propolis-guest.XXXXXX)
  trap 'rm -rf "$staging"' EXIT
  overlay=$staging/overlay
  payload=$staging/payload
  mkdir -p "$overlay/usr/lib/optee_armtz" "$payload"
  install -m 700 "$QEMU_DIR/guest/init" "$overlay/init"
}

# stage_folder SOURCE DESTINATION
# Follows links, whose targets the guest would not have.
stage_folder() {
  mkdir -p "$2"
  cp -R --dereference --reflink=auto -- "$1/." "$2"
  chmod -R u+w "$2"
}

stage_ta() {
  [[ ${1##*/} =~ ^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.ta$ ]] ||
    die "OP-TEE finds a TA only under the name UUID.ta: $1"
  cp -- "$1" "$overlay/usr/lib/optee_armtz/"
}

# hold VARIABLE FILE (ro|rw)
# Opens a file and sets VARIABLE to its path under /dev/fd. Given such paths, QEMU meets no commas
# in its options, and the staged files can lose their names before it starts: however this script
# ends from then on, no secret stays behind.
hold() {
  local fd
  if [[ $3 == rw ]]; then exec {fd}<> "$2"; else exec {fd}< "$2"; fi
  printf -v "$1" /dev/fd/%d "$fd"
}

# attach_disk NAME IMAGE (ro|rw) [DRIVE_OPTIONS]
attach_disk() {
  local image readonly=on
  hold image "$2" "$3"
  [[ $3 == ro ]] || readonly=off
  qemu_options+=(
    -drive "if=none,id=$1,format=raw,file=$image,readonly=$readonly${4:+,$4}"
    -device "virtio-blk-pci,drive=$1,serial=$1"
  )
}

# attach_state_disk FOLDER
# The guest mounts it at /state, and keeps secure storage there.
attach_state_disk() {
  local state=$1 image=$1/state.img lock
  mkdir -p "$state"
  # QEMU inherits the lock. The wait covers a guest that is just going down.
  exec {lock}< "$state"
  flock --wait 5 "$lock" || die "another guest is using $state"
  if [[ ! -e $image ]]; then
    rm -f "$image.partial"
    truncate --size="$STATE_DISK_SIZE" "$image.partial"
    mke2fs -q -t ext4 -m 0 -E lazy_journal_init=1 "$image.partial"
    mv "$image.partial" "$image"
  fi
  attach_disk state "$image" rw discard=unmap
}

# attach_port NAME (file|pipe) PATH
# Unlike the console, these ports carry bytes unchanged and unmixed with the kernel's messages.
attach_port() {
  qemu_options+=(-chardev "$2,id=$1,path=$3" -device "virtserialport,chardev=$1,name=$1")
}

# Starts a background process that dies with this script, even if that is by SIGKILL. In a session
# of its own it is spared the terminal's Ctrl-C, which is for this script to act on.
start_tethered() {
  setsid setpriv --pdeathsig KILL "$@" &
}

# start_machine [LOG_DIR]
start_machine() {
  local log_dir=${1:-$staging} flash kernel initramfs optee_log stdout stderr
  mkdir -p -- "$log_dir"
  { cat "$guest/root.cpio" && pack_initramfs "$overlay"; } > "$staging/initramfs"
  pack_disk "$payload" "$staging/payload.img" "$PAYLOAD_SPARE_MIB"
  mkfifo "$staging/control"

  hold flash "$guest/flash.bin" ro
  hold kernel "$guest/kernel" ro
  hold initramfs "$staging/initramfs" ro
  hold linux_log "$log_dir/linux.log" rw
  hold optee_log "$log_dir/optee.log" rw
  # Files, not pipes: QEMU drops what a slow reader has not taken when the guest powers off.
  hold stdout "$staging/stdout" rw
  hold stderr "$staging/stderr" rw
  hold status_file "$staging/status" rw
  hold control "$staging/control" rw

  qemu_options+=(-device virtio-rng-pci -device virtio-serial-pci)
  attach_disk java "$guest/java.img" ro
  attach_disk payload "$staging/payload.img" rw cache=unsafe
  attach_port stdout file "$stdout"
  attach_port stderr file "$stderr"
  attach_port status file "$status_file"
  attach_port control pipe "$control"
  rm -rf "$staging"

  # The firmware does not set up the SVE of newer CPU models, and a TA then hangs. Debian's OP-TEE
  # is built for GICv3. -kernel is there only because -append requires it.
  start_tethered qemu-system-aarch64 -nodefaults -no-user-config -display none -no-reboot \
    -machine virt,secure=on,gic-version=3 -cpu cortex-a72 -smp "$cpus" -m 2G -rtc base=utc,clock=host \
    -bios "$flash" -kernel "$kernel" \
    -device "loader,file=$kernel,addr=$KERNEL_ADDRESS,force-raw=on" \
    -device "loader,file=$initramfs,addr=$INITRAMFS_ADDRESS,force-raw=on" \
    -append "initrd=$INITRAMFS_ADDRESS,$(stat -L -c %s "$initramfs") $KERNEL_OPTIONS" \
    -serial "file:$linux_log" -serial "file:$optee_log" \
    "${qemu_options[@]}" >&2
  qemu_pid=$!
  follow "$stdout"
  follow "$stderr" >&2
}

follow() {
  start_tethered tail --bytes=+1 --follow --sleep-interval=0.05 --pid="$qemu_pid" "$1"
}

# Has await_machine pull the plug that many seconds from now, unless it is due to do so earlier.
limit_machine_time() {
  if [[ ! $deadline ]] || ((SECONDS + $1 < deadline)); then deadline=$((SECONDS + $1)); fi
}

# Has the guest send SIGTERM to the job.
ask_job_to_stop() {
  echo stop > "$control"
}

# Returns the job's exit status once the guest is off and its output has been passed on.
await_machine() {
  local timed_out='' status
  while kill -0 "$qemu_pid" 2> /dev/null; do
    if [[ $deadline ]] && ((SECONDS > deadline)); then
      timed_out=yes
      kill -KILL "$qemu_pid" || true
    fi
    sleep 0.2 || true
  done 2> /dev/null
  # A trapped signal cuts the wait short.
  until wait; do :; done

  status=$(< "$status_file")
  [[ ! $status =~ ^[0-9]+$ ]] || return "$status"
  tail -n 20 "$linux_log" | tr -d '\r' >&2
  if [[ $timed_out ]]; then
    say "the guest ran out of time"
    return "$EXIT_TIMED_OUT"
  fi
  say "the guest ended before its job did"
  return "$EXIT_GUEST_FAILED"
}
