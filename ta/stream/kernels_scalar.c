#include "kernels.h"

static void scalar_widen(int64_t *out, const uint8_t *offsets, uint64_t base, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint32_t offset = 0;
    __builtin_memcpy(&offset, offsets + (i * sizeof(offset)), sizeof(offset));
    out[i] = (int64_t)(base + offset);
  }
}

static void scalar_cover(struct range *range, const int64_t *values, size_t count) {
  struct range covered = *range;
  for (size_t i = 0; i < count; i++) {
    covered.min = values[i] < covered.min ? values[i] : covered.min;
    covered.max = values[i] > covered.max ? values[i] : covered.max;
  }
  *range = covered;
}

static void scalar_cover_offsets(struct offset_range *range, const uint8_t *offsets, size_t count) {
  struct offset_range covered = *range;
  for (size_t i = 0; i < count; i++) {
    uint32_t offset = 0;
    __builtin_memcpy(&offset, offsets + (i * sizeof(offset)), sizeof(offset));
    covered.min = offset < covered.min ? offset : covered.min;
    covered.max = offset > covered.max ? offset : covered.max;
  }
  *range = covered;
}

static wide_int scalar_sum(const int64_t *values, size_t count) {
  wide_int total = 0;
  for (size_t i = 0; i < count; i++) {
    total += values[i];
  }
  return total;
}

static void scalar_less(int64_t *out, const int64_t *a, const int64_t *b, int64_t invert,
                        size_t count) {
  for (size_t i = 0; i < count; i++) {
    out[i] = (a[i] < b[i]) != invert;
  }
}

static void scalar_equal(int64_t *out, const int64_t *a, const int64_t *b, int64_t invert,
                         size_t count) {
  for (size_t i = 0; i < count; i++) {
    out[i] = (a[i] == b[i]) != invert;
  }
}

static void scalar_rank(int64_t *ranks, const int64_t *keys, size_t count) {
  for (size_t i = 0; i < count; i++) {
    int64_t rank = 0;
    for (size_t j = 0; j < count; j++) {
      rank += keys[j] < keys[i];
    }
    ranks[i] = rank;
  }
}

const struct kernels SCALAR_KERNELS = {scalar_widen, scalar_cover, scalar_cover_offsets, scalar_sum,
                                       scalar_less,  scalar_equal, scalar_rank};
