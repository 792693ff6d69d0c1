/* What primitives compute with. */
#pragma once

#include "arena.h"
#include "kernels.h"
#include "stream_ta.h"

/* Columns are computed this many rows at a time, which keeps them in the first-level cache. */
#define BLOCK_ROWS 256
#define RADIX_BITS 11

struct workspace {
  struct arena arena;
  const struct kernels *kernels;
  int64_t blocks[STREAM_MAX_STACK][BLOCK_ROWS];
  uint32_t buckets[1U << RADIX_BITS];
};

static inline void gather(int64_t *block, const int64_t *column, size_t width, size_t count) {
  for (size_t i = 0; i < count; i++) {
    block[i] = column[i * width];
  }
}

static inline void scatter(int64_t *column, size_t width, const int64_t *block, size_t count) {
  for (size_t i = 0; i < count; i++) {
    column[i * width] = block[i];
  }
}
