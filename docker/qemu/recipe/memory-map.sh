# shellcheck shell=bash disable=SC2034 # used by the files that source this one
# QEMU places Linux in memory and the firmware jumps straight to it, which saves a boot loader.

readonly KERNEL_ADDRESS=0x60000000
readonly INITRAMFS_ADDRESS=0x70000000
