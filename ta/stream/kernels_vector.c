/*
 * One text for NEON and AVX2: each supplies its loads and stores, and the compiler's vector
 * operators become its instructions. A comparison gives -1 in the lanes where it holds. Each loop
 * leaves its last few values to the reference.
 */
#include "kernels.h"

#if defined(__aarch64__) || defined(__x86_64__)

#ifdef __aarch64__
#include <arm_neon.h>

#define LANES 2
#define VECTOR
#define HAS_VECTORS true
typedef int64x2_t lanes;
typedef uint64x2_t unsigned_lanes;
typedef uint32x4_t offset_lanes;
#define LOWER_OFFSETS vminq_u32
#define HIGHER_OFFSETS vmaxq_u32

static lanes load(const int64_t *from) {
  return vld1q_s64(from);
}

static void store(int64_t *to, lanes value) {
  vst1q_s64(to, value);
}

static unsigned_lanes load_offsets(const uint8_t *from) {
  return vmovl_u32(vreinterpret_u32_u8(vld1_u8(from)));
}
#else
#include <immintrin.h>

#define LANES 4
#define VECTOR __attribute__((target("avx2")))
#define HAS_VECTORS __builtin_cpu_supports("avx2")
typedef int64_t lanes __attribute__((vector_size(32)));
typedef uint64_t unsigned_lanes __attribute__((vector_size(32)));
typedef uint32_t offset_lanes __attribute__((vector_size(32)));
#define LOWER_OFFSETS(a, b) ((offset_lanes)_mm256_min_epu32((__m256i)(a), (__m256i)(b)))
#define HIGHER_OFFSETS(a, b) ((offset_lanes)_mm256_max_epu32((__m256i)(a), (__m256i)(b)))

VECTOR static lanes load(const int64_t *from) {
  lanes value;
  __builtin_memcpy(&value, from, sizeof(value));
  return value;
}

VECTOR static void store(int64_t *to, lanes value) {
  __builtin_memcpy(to, &value, sizeof(value));
}

VECTOR static unsigned_lanes load_offsets(const uint8_t *from) {
  uint32_t offsets __attribute__((vector_size(16)));
  __builtin_memcpy(&offsets, from, sizeof(offsets));
  return __builtin_convertvector(offsets, unsigned_lanes);
}
#endif

static size_t whole_vectors(size_t count) {
  return count - (count % LANES);
}

VECTOR static void vector_widen(int64_t *out, const uint8_t *offsets, uint64_t base, size_t count) {
  size_t whole = whole_vectors(count);
  for (size_t i = 0; i < whole; i += LANES) {
    store(out + i, (lanes)(load_offsets(offsets + (i * sizeof(uint32_t))) + base));
  }
  SCALAR_KERNELS.widen(out + whole, offsets + (whole * sizeof(uint32_t)), base, count - whole);
}

VECTOR static void vector_cover(struct range *range, const int64_t *values, size_t count) {
  size_t whole = whole_vectors(count);
  lanes min = (lanes){0} + range->min;
  lanes max = (lanes){0} + range->max;
  for (size_t i = 0; i < whole; i += LANES) {
    lanes value = load(values + i);
    min ^= (min ^ value) & (value < min);
    max ^= (max ^ value) & (value > max);
  }
  for (size_t lane = 0; lane < LANES; lane++) {
    range->min = min[lane] < range->min ? min[lane] : range->min;
    range->max = max[lane] > range->max ? max[lane] : range->max;
  }
  SCALAR_KERNELS.cover(range, values + whole, count - whole);
}

VECTOR static void vector_cover_offsets(struct offset_range *range, const uint8_t *offsets,
                                        size_t count) {
  const size_t step = sizeof(offset_lanes) / sizeof(uint32_t);
  size_t whole = count - (count % step);
  offset_lanes min = (offset_lanes){0} + range->min;
  offset_lanes max = (offset_lanes){0} + range->max;
  for (size_t i = 0; i < whole; i += step) {
    offset_lanes value;
    __builtin_memcpy(&value, offsets + (i * sizeof(uint32_t)), sizeof(value));
    min = LOWER_OFFSETS(min, value);
    max = HIGHER_OFFSETS(max, value);
  }
  for (size_t lane = 0; lane < step; lane++) {
    range->min = min[lane] < range->min ? min[lane] : range->min;
    range->max = max[lane] > range->max ? max[lane] : range->max;
  }
  SCALAR_KERNELS.cover_offsets(range, offsets + (whole * sizeof(uint32_t)), count - whole);
}

/* Adds the halves of each value, moved up by 2^63, apart. Neither total can then overflow. */
VECTOR static wide_int vector_sum(const int64_t *values, size_t count) {
  size_t whole = whole_vectors(count);
  unsigned_lanes low = {0};
  unsigned_lanes high = {0};
  for (size_t i = 0; i < whole; i += LANES) {
    unsigned_lanes value = (unsigned_lanes)load(values + i) ^ SIGN_BIT;
    low += value & UINT32_MAX;
    high += value >> 32U;
  }
  wide_int total = SCALAR_KERNELS.sum(values + whole, count - whole) - ((wide_int)whole * SIGN_BIT);
  for (size_t lane = 0; lane < LANES; lane++) {
    total += ((wide_int)high[lane] << 32U) + low[lane];
  }
  return total;
}

VECTOR static void vector_less(int64_t *out, const int64_t *a, const int64_t *b, int64_t invert,
                               size_t count) {
  size_t whole = whole_vectors(count);
  for (size_t i = 0; i < whole; i += LANES) {
    store(out + i, -(load(a + i) < load(b + i)) ^ invert);
  }
  SCALAR_KERNELS.less(out + whole, a + whole, b + whole, invert, count - whole);
}

VECTOR static void vector_equal(int64_t *out, const int64_t *a, const int64_t *b, int64_t invert,
                                size_t count) {
  size_t whole = whole_vectors(count);
  for (size_t i = 0; i < whole; i += LANES) {
    store(out + i, -(load(a + i) == load(b + i)) ^ invert);
  }
  SCALAR_KERNELS.equal(out + whole, a + whole, b + whole, invert, count - whole);
}

VECTOR static void vector_rank(int64_t *ranks, const int64_t *keys, size_t count) {
  if (count < LANES) {
    SCALAR_KERNELS.rank(ranks, keys, count);
    return;
  }
  for (size_t i = 0; i < count; i += LANES) {
    size_t at = lower(i, count - LANES); /* The last vector overlaps the one before. */
    lanes own = load(keys + at);
    lanes rank = {0};
    for (size_t j = 0; j < count; j++) {
      rank -= own > keys[j];
    }
    store(ranks + at, rank);
  }
}

const struct kernels *best_kernels(void) {
  static const struct kernels VECTOR_KERNELS = {vector_widen, vector_cover, vector_cover_offsets,
                                                vector_sum,   vector_less,  vector_equal,
                                                vector_rank};
  return HAS_VECTORS ? &VECTOR_KERNELS : &SCALAR_KERNELS;
}

#else

const struct kernels *best_kernels(void) {
  return &SCALAR_KERNELS;
}

#endif
