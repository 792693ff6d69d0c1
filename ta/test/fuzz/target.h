/* What every fuzz target provides. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())

/* For the linker's --wrap. */
#define WRAPS(function) __asm__("__wrap_" #function)
#define IS_REAL(function) __asm__("__real_" #function)

#define FUZZ_OPERATIONS 18

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/*
 * For each operation, whether it has succeeded, and in the relay's case with the real checks. Index
 * 0 is opening a session.
 */
extern bool fuzz_genuinely_passed[FUZZ_OPERATIONS];

/* The indexes there that the target's corpus must reach, as bits. */
extern const unsigned fuzz_must_pass;
