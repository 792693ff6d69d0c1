/*
 * A source's batch, and its events as a uArray. A row is the time and then the stream's words. Most
 * batches lie in the same windows throughout, and their rows need no time.
 */
#pragma once

#include "envelope.h"
#include "manifest.h"

/* Borrows from an envelope's content. */
struct batch {
  const uint8_t *run;
  uint64_t sequence;
  uint64_t watermark;
  uint64_t horizon;
  uint64_t future;   /* Events from this time on are bad. At most STREAM_END. */
  uint64_t lateness; /* What the source has allowed for in its watermark. */
  bool stops;        /* The source has stopped in good order, and may go on later. */
  /* Where the run before this one had stopped, or NULL. */
  const uint8_t *previous_run;
  uint64_t previous_sequence;
  struct bytes origin;
  struct bytes rest;
};

/* Reads the opened envelope's content as far as the event count. */
MUST_CHECK bool batch_parse(const struct envelope *envelope, struct bytes payload,
                            struct batch *batch);

struct events {
  bool unusable;
  struct uarray *array; /* Those that are not bad; NULL if there are none. */
  struct range times;   /* If there is an array. */
  uint32_t late;        /* Of those, how many belong to a window that the watermark had passed. */
  uint32_t future;
  uint32_t outside; /* With a value that its column's type does not hold. */
  bool is_untimed;
};

/* False if the arena has no room. No event comes before one that belongs to an earlier window. */
MUST_CHECK bool events_load(struct workspace *workspace, const struct manifest *manifest,
                            uint8_t stream, const struct batch *batch, uint64_t watermark,
                            struct placement placement, struct events *events);

/* The watermark that the query takes from a batch. */
uint64_t batch_watermark(const struct manifest *manifest, uint8_t stream, const struct batch *batch,
                         const struct events *events);

struct window_range {
  uint64_t first;
  uint64_t until;
};

/* The windows of untimed events. Each holds them all. */
struct window_range events_untimed_windows(const struct manifest *manifest,
                                           const struct events *events);

/* The first window from `window` on that holds one of the timed events, or STREAM_END. */
uint64_t events_next_window(const struct manifest *manifest, const struct uarray *events,
                            uint64_t window);

/* Of timed events: the size of their smallest set that shares all its windows. */
size_t events_smallest_pane(const struct manifest *manifest, const struct uarray *events);

/* A produced uArray of the window's events without their times, or NULL if there is no room. */
MUST_CHECK struct uarray *events_cut(struct arena *arena, const struct manifest *manifest,
                                     const struct uarray *events, bool is_untimed, uint64_t window,
                                     struct placement placement);
