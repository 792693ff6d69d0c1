/*
 * A batch's events as a uArray. A row is the time and then the stream's words. Most
 * batches lie in the same windows throughout, and their rows need no time.
 */
#pragma once

#include "batch.h"

struct events {
  bool unusable;
  bool is_rejected;     /* It is no JSON of events, and so has lost none. */
  struct uarray *array; /* Those that are not bad; NULL if there are none. */
  struct range times;   /* If there is an array. */
  uint32_t late;        /* Of those, how many belong to a window that the watermark had passed. */
  uint32_t future;
  uint32_t outside;   /* With a value that its column's type does not hold. */
  bool share_windows; /* Otherwise they have their times, and are sorted by them. */
};

/* False if the arena has no room. No event comes before one that belongs to an earlier window. */
MUST_CHECK bool events_load(struct workspace *workspace, const struct manifest *manifest,
                            uint8_t stream, const struct batch *batch, uint64_t watermark,
                            struct placement placement, struct events *events);

struct window_range {
  uint64_t first;
  uint64_t until;
};

/* The windows of events that share them all. */
struct window_range events_shared_windows(const struct manifest *manifest,
                                          const struct events *events);

/* The first window from `window` on that holds one of the sorted events, or STREAM_END. */
uint64_t events_next_window(const struct manifest *manifest, const struct uarray *events,
                            uint64_t window);

/* Of sorted events: the size of their smallest set that shares all its windows. */
size_t events_smallest_pane(const struct manifest *manifest, const struct uarray *events);

/* A produced uArray of the window's events without their times, or NULL if there is no room. */
MUST_CHECK struct uarray *events_cut(struct arena *arena, const struct manifest *manifest,
                                     uint8_t stream, const struct uarray *events,
                                     bool share_windows, uint64_t window,
                                     struct placement placement);
