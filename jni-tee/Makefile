# Maven runs this; see ../docs/internals/tee.md.
#
#   dist     the JNI library for the host; with OPTEE_SDK or OPTEE_DEV_KIT, for arm64 too    target/dist/
#   lint     clang-format and clang-tidy
#   format   rewrites the sources with clang-format

.DEFAULT_GOAL := dist
include ../ta/toolchain.mk

OPTEE_SDK ?=
JDK ?= $(shell dirname "$$(dirname "$$(realpath "$$(command -v javac)")")")

FILES := $(wildcard src/main/c/*.[ch])
# The host's jni_md.h serves every 64-bit Linux.
INCLUDES := -I../ta/include -isystem '$(JDK)/include' -isystem '$(JDK)/include/linux'
ARCHES := $(sort $(HOST_ARCH) $(if $(OPTEE_SDK)$(value OPTEE_DEV_KIT),aarch64))
compiler_for = $(if $(filter $(HOST_ARCH),$1),$(CC),'$(CROSS_COMPILE)gcc')

.PHONY: dist FORCE
dist: $(ARCHES:%=target/dist/native/linux-%/libpropolis-tee-jni.so)

target/dist/native/linux-%/libpropolis-tee-jni.so: $(FILES) ../ta/include/tee_client_api.h \
    Makefile ../ta/toolchain.mk target/compiler-%
	@mkdir -p $(@D)
	$(call compiler_for,$*) $(LANGUAGE) $(WARNINGS) \
	  $(call hardened,$*) $(INCLUDES) -shared $(HARDENED_LINK) $(filter %.c,$^) -o $@

# Changes with the compiler, since a board's toolchain may link against an older glibc.
target/compiler-%: FORCE
	@mkdir -p $(@D)
	$(call compiler_for,$*) --version > $@.new
	cmp -s $@.new $@ || cp $@.new $@

LINT_FLAGS = $(INCLUDES)
$(eval $(call lint_rules,$(FILES)))
