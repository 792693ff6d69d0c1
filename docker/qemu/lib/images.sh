# shellcheck shell=bash
# Turns folders into images that Linux can read, without root and without mounting anything.

# pack_disk DIR IMAGE SPARE_MIB
pack_disk() {
  local dir=$1 image=$2 spare_mib=$3 content_mib files
  content_mib=$(du --summarize --apparent-size --block-size=1M "$dir" | cut -f 1)
  files=$(find "$dir" -printf . | wc -c)
  # Each file costs an inode and part of a block on top of its bytes.
  truncate --size="$((content_mib * 11 / 10 + files / 200 + spare_mib))M" "$image"
  mke2fs -q -t ext4 -b 4096 -m 0 -O ^has_journal -N "$((files + spare_mib * 16))" -d "$dir" "$image"
}

# pack_initramfs DIR > ARCHIVE
pack_initramfs() {
  (cd "$1" && find . -print0 | cpio --quiet --null --create --format=newc --owner=0:0)
}
