# shellcheck shell=bash
# The parts of the guest that are the same for every boot.

# In the order of their dependencies.
readonly KERNEL_MODULES=(tee optee virtio_blk virtio-rng failover net_failover virtio_net)

build_guest() {
  local output=$1 work=$2 sdk kernel_package
  sdk=$("$QEMU_DIR/sdk")
  say "building the QEMU guest; this happens once"
  open_archive "$work" deb deb-src
  kernel_package=$(resolve_metapackage linux-image-cloud-arm64)
  unpack_packages "$work/kernel" "$kernel_package"
  unpack_packages "$work/root" busybox-static libc6 libgcc-s1 libstdc++6 zlib1g \
    libteec2 tee-supplicant openjdk-25-jre-headless
  unpack_upstream_source "$work/firmware" arm-trusted-firmware

  build_firmware "$work/firmware" "$sdk/usr/lib/optee/vexpress-qemu_armv8a" "$output/flash.bin"
  say "packing the guest's images"
  cp "$work"/kernel/boot/vmlinuz-* "$output/kernel"
  split_off_java "$work/root" "$work/java" "$output/java.img"
  add_kernel_modules "$work/kernel" "$work/root"
  pack_root "$work/root" "$output/root.cpio"
}

# Debian ships Trusted Firmware-A for boards only, so this is the one part that is compiled.
build_firmware() {
  local source=$1 optee=$2 flash=$3
  cp "$optee"/tee-{header,pager,pageable}_v2.bin "$source"
  # An empty environment, because these makefiles take DEBUG, CC, ARCH and many more from it.
  with_progress "compiling Trusted Firmware-A" env -i PATH="$PATH" make -C "$source" -j "$(nproc)" \
    CROSS_COMPILE=aarch64-linux-gnu- PLAT=qemu QEMU_USE_GIC_DRIVER=QEMU_GICV3 \
    SPD=opteed BL32_RAM_LOCATION=tdram \
    BL32=tee-header_v2.bin BL32_EXTRA1=tee-pager_v2.bin BL32_EXTRA2=tee-pageable_v2.bin \
    ARM_LINUX_KERNEL_AS_BL33=1 PRELOADED_BL33_BASE="$KERNEL_ADDRESS" \
    all fip
  # The first stage looks for the package of later stages 256 KiB into the flash.
  cat "$source/build/qemu/release/bl1.bin" > "$flash"
  truncate --size=256K "$flash"
  cat "$source/build/qemu/release/fip.bin" >> "$flash"
}

# Java gets a disk, which is read on demand; all of an initramfs is unpacked at every boot.
split_off_java() {
  local root=$1 staging=$2 image=$3
  mv "$root/usr/lib/jvm/java-25-openjdk-arm64" "$staging"
  # These archives serve heap layouts that the guest never has.
  rm -f "$staging"/lib/server/classes_*.jsa
  pack_disk "$staging" "$image" 16
}

add_kernel_modules() {
  local kernel=$1 root=$2 module file
  mkdir -p "$root/usr/lib/modules"
  for module in "${KERNEL_MODULES[@]}"; do
    file=$(find "$kernel" -name "$module.ko.xz")
    [[ $file ]] || die "Debian's kernel has no module $module"
    xz --decompress --stdout "$file" > "$root/usr/lib/modules/$module.ko"
    echo "$module" >> "$root/etc/modules"
  done
}

pack_root() {
  local root=$1 archive=$2
  rm -rf "${root:?}"/usr/{share,lib/{debug,jvm,systemd,aarch64-linux-gnu/gconv}}
  ln -s usr/bin usr/lib usr/sbin "$root"
  pack_initramfs "$root" > "$archive"
}
