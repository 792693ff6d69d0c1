#pragma once

#include <stdint.h>

/* SplitMix64: the same numbers on every machine. */
static inline uint64_t next_random(uint64_t *seed) {
  uint64_t value = *seed += 0x9E3779B97F4A7C15U;
  value = (value ^ value >> 30U) * 0xBF58476D1CE4E5B9U;
  value = (value ^ value >> 27U) * 0x94D049BB133111EBU;
  return value ^ value >> 31U;
}
