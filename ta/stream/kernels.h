/* The inner loops of ingress, expressions, sums and sorting, in a scalar and a vector form. */
#pragma once

#include "words.h"

struct range {
  int64_t min;
  int64_t max;
};

struct offset_range {
  uint32_t min;
  uint32_t max;
};

struct kernels {
  /* Adds each little-endian u32 to the base, modulo 2^64. */
  void (*widen)(int64_t *out, const uint8_t *offsets, uint64_t base, size_t count);
  /* Widens the range to cover the values. */
  void (*cover)(struct range *range, const int64_t *values, size_t count);
  /* The same for little-endian u32s, of which a vector holds twice as many. */
  void (*cover_offsets)(struct offset_range *range, const uint8_t *offsets, size_t count);
  /* Exact, for fewer than 2^31 values. */
  wide_int (*sum)(const int64_t *values, size_t count);
  /* Both give `(a[i] OP b[i]) ^ invert`, where `invert` is 0 or 1. `out` may be either input. */
  void (*less)(int64_t *out, const int64_t *a, const int64_t *b, int64_t invert, size_t count);
  void (*equal)(int64_t *out, const int64_t *a, const int64_t *b, int64_t invert, size_t count);
  /* For each key, how many keys are lower. Sorts a short run without a branch. */
  void (*rank)(int64_t *ranks, const int64_t *keys, size_t count);
};

/* The reference. */
extern const struct kernels SCALAR_KERNELS;

/* NEON or AVX2, or the reference on a processor that has neither. */
const struct kernels *best_kernels(void);
