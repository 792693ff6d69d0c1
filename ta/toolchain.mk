# Compiler flags and lint rules for all C in the project. ../jni-tee/Makefile includes this too.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

HOST_ARCH := $(shell uname -m)
CROSS_COMPILE ?= aarch64-linux-gnu-
CC := gcc

LANGUAGE := -std=c11 -D_GNU_SOURCE
WARNINGS := -Wall -Wextra -Werror -Wpedantic -Wconversion -Wshadow -Wvla -Wcast-qual -Wformat=2 \
  -Wstrict-prototypes -Wmissing-prototypes -Wimplicit-fallthrough -Wundef

BRANCH_PROTECTION_x86_64 := -fcf-protection=full
BRANCH_PROTECTION_aarch64 := -mbranch-protection=standard
# $(call hardened,ARCH)
hardened = -O2 -fPIC -fvisibility=hidden -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3 \
  -fstack-protector-strong -fstack-clash-protection $(BRANCH_PROTECTION_$1)
HARDENED_LINK := -Wl,-z,relro,-z,now,-z,noexecstack,-z,defs,--as-needed

SANITIZED := -O1 -g -fPIC -fno-omit-frame-pointer -fsanitize=address,undefined \
  -fno-sanitize-recover=all

# $(call lint_rules,FILES): checks each file again only when it or a header changes.
# LINT_FLAGS gives clang-tidy the include paths.
define lint_rules
.PHONY: lint format
lint: target/lint/format.ok $(patsubst %,target/lint/%.ok,$(filter %.c,$1))
format:
	clang-format -i $1
target/lint/format.ok: $1 ../.clang-format
	clang-format --dry-run --Werror $1
	@mkdir -p $$(@D) && touch $$@
target/lint/%.c.ok: %.c $(filter %.h,$1) ../.clang-tidy
	@mkdir -p $$(@D)
	clang-tidy --quiet $$< -- $(LANGUAGE) $$(LINT_FLAGS) > $$@ 2>&1 || { cat $$@; exit 1; }
endef
