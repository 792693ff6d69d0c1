/* What primitives compute with. */
#pragma once

#include "arena.h"
#include "hash.h"
#include "kernels.h"
#include "stream_ta.h"

/* Columns are computed this many rows at a time, which keeps them in the first-level cache. */
#define BLOCK_ROWS 256
#define RADIX_BITS 11
#define SPLIT_BITS 9
#define MAX_SLOT_BITS 16
#define MAX_PROBES 8

struct workspace {
  struct arena arena;
  const struct kernels *kernels;
  struct hash_key hash_key;
  /* What the primitives have met since these were last taken. They stop for neither. */
  enum window_status fault;
  uint64_t carries; /* See hash.h. */
  int64_t blocks[STREAM_MAX_STACK][BLOCK_ROWS];
  uint32_t buckets[1U << RADIX_BITS];
  uint32_t part_ends[1U << SPLIT_BITS];
  /* The hash table of table.c, which the next batch can often use again. */
  const struct uarray *indexed;
  uint16_t slots[(1U << MAX_SLOT_BITS) + MAX_PROBES];
};

/* The first cause stands, unless the window is lost: no step may then look for its rows. */
static inline void note_fault(enum window_status *fault, enum window_status cause) {
  *fault = *fault == WINDOW_COMPLETE || cause == WINDOW_TOO_LARGE ? cause : *fault;
}

static inline enum window_status overflow_if(bool overflows) {
  return overflows ? WINDOW_OVERFLOW : WINDOW_COMPLETE;
}

static inline uint64_t take_carries(struct workspace *workspace) {
  uint64_t carries = workspace->carries;
  workspace->carries = 0;
  return carries;
}

/* A width of 1 is a block's, and `from_width` 0 repeats one value. */
static inline void copy_column(int64_t *to, size_t to_width, const int64_t *from, size_t from_width,
                               size_t count) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    to[i * to_width] = from[i * from_width];
  }
}
