# Maven runs this; see ../docs/tee.md.
#
#   dist     the JNI library for the host; with OPTEE_SDK, for arm64 too    target/dist/
#   lint     clang-format and clang-tidy
#   format   rewrites the sources with clang-format

.DEFAULT_GOAL := dist
include ../ta/toolchain.mk

OPTEE_SDK ?=
JDK ?= $(shell dirname "$$(dirname "$$(realpath "$$(command -v javac)")")")

FILES := $(wildcard src/main/c/*.[ch])
# The host's jni_md.h serves every 64-bit Linux.
INCLUDES := -I../ta/include -isystem '$(JDK)/include' -isystem '$(JDK)/include/linux'
ARCHES := $(sort $(HOST_ARCH) $(if $(OPTEE_SDK),aarch64))

.PHONY: dist
dist: $(ARCHES:%=target/dist/native/linux-%/libpropolis-tee-jni.so)

target/dist/native/linux-%/libpropolis-tee-jni.so: $(FILES) ../ta/include/tee_client_api.h \
    Makefile ../ta/toolchain.mk
	@mkdir -p $(@D)
	$(if $(filter $(HOST_ARCH),$*),$(CC),$(CROSS_COMPILE)gcc) $(LANGUAGE) $(WARNINGS) \
	  $(call hardened,$*) $(INCLUDES) -shared $(HARDENED_LINK) $(filter %.c,$^) -o $@

LINT_FLAGS = $(INCLUDES)
$(eval $(call lint_rules,$(FILES)))
