/* The hash of a row's key, under a secret of the run, and the tally of carries that rests on it. */
#pragma once

#include "words.h"

#define GOLDEN_RATIO 0x9E3779B97F4A7C15U

struct hash_key {
  uint64_t seed;
  uint64_t multiplier; /* Odd. */
};

/* No hash leaves the TA, so it need only keep a source from choosing keys that collide. */
SPECIALIZED uint64_t hash_words(struct hash_key key, const int64_t *words, size_t count) {
  uint64_t hash = key.seed;
  for (size_t i = 0; i < count; i++) {
    wide_uint product = (wide_uint)(hash ^ (uint64_t)words[i]) * key.multiplier;
    hash = (uint64_t)product ^ (uint64_t)(product >> 64U);
  }
  return hash * GOLDEN_RATIO;
}

/*
 * A sum is 128 bits wide, but a row stores only its low word. What each addition carries out of
 * that word goes into one tally, weighted by a hash of the sum's key and column. Carries that
 * cancel leave no trace there, so the tally is 0 at the end if every sum fits. Sums that do not fit
 * could hide only by offsetting each other under weights that nobody knows. None of this branches,
 * so an overflow takes no time.
 *
 * Call this for each of a row's values in turn, starting from 0.
 */
SPECIALIZED uint64_t add_carry(struct hash_key key, uint64_t carries_of_row, wide_int value) {
  return (carries_of_row * key.multiplier) + (uint64_t)(((wide_uint)value + SIGN_BIT) >> 64U);
}

SPECIALIZED uint64_t weigh_carries(uint64_t carries_of_row, uint64_t hash) {
  return carries_of_row * (hash | 1U);
}
