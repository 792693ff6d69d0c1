/*
 * Open windows and their accumulators. An accumulator is a list of pieces, each the output of one
 * fold. A piece is shared, or is owned by a source that may yet be left out.
 */
#pragma once

#include "primitives.h"
#include "sources.h"

/* No source has this id, since each is below some next id. */
#define SHARED UINT32_MAX

/* Any further folds share these counts, since a count for each would not fit the heap. */
#define WINDOW_BOUNDS 4

struct window {
  uint64_t number;
  enum window_status status; /* WINDOW_COMPLETE unless the host knows that it has failed. */
  enum window_status fault;  /* What its values have come to, which the host must not learn. */
  uint64_t carries;          /* Of the sums in its shared pieces. */
  struct uarray *pieces;
  struct uarray *veiled;          /* Pieces too. They stay apart until the close. */
  uint32_t bounds[WINDOW_BOUNDS]; /* On the rows that have gone into those. */
};

struct windows {
  struct workspace *workspace;
  struct sources *sources;
  size_t count;
  struct window open[STREAM_MAX_OPEN_WINDOWS];
  /* By owner and fold, the number of the veiled piece that was last found. It is only a guess. */
  uint16_t last_found[STREAM_MAX_SOURCES];
};

struct window *windows_find(struct windows *windows, uint64_t number);

/* Whether it is open or can be opened. */
MUST_CHECK bool windows_can_open(struct windows *windows, uint64_t number);

/* Finds or opens a window that can be opened. */
struct window *windows_open(struct windows *windows, uint64_t number);

MUST_CHECK bool window_is_veiled(const struct window *window);

/* The most rows that have gone into the veiled pieces of the fold in that place, and more such. */
uint32_t window_bound(const struct window *window, size_t place);
void window_add_bound(struct window *window, size_t place, uint32_t rows);

void windows_clear_veiled(struct windows *windows, struct window *window);

/* Frees the window's pieces, and with windows_remove() its place too. */
void windows_clear(struct windows *windows, struct window *window);
void windows_remove(struct windows *windows, struct window *window);

/* The lowest open window, or STREAM_END. */
uint64_t windows_lowest(const struct windows *windows);

/* The next four take the veiled pieces while the arena is veiling, and otherwise the others. */

/* A piece that a source's next rows may be folded into, or NULL. */
struct uarray *windows_accumulator(struct windows *windows, uint64_t number, uint8_t fold,
                                   uint32_t source);

/* Puts a piece into the list as it is. */
void windows_push(struct window *window, struct uarray *piece, uint8_t fold, uint32_t owner);
/* Takes over a produced piece that a fold made of a source's events, or that is SHARED, and
 * the workspace's carries with it. */
void windows_add(struct windows *windows, struct window *window, uint8_t fold, uint32_t source,
                 struct uarray *piece);

/* Takes a fold's rows out of the window, without those of sources that are left out. */
MUST_CHECK enum window_status windows_gather(struct windows *windows, struct window *window,
                                             uint8_t fold, struct uarray **rows);

/* Shares the source's pieces of the windows from `from` on where it is now final. */
void windows_share_final(struct windows *windows, const struct source *source, uint64_t from);
