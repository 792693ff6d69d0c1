/*
 * Open windows and their accumulators. An accumulator is a list of pieces, each the output of one
 * fold. A piece is shared, or is owned by a source that may yet be left out.
 */
#pragma once

#include "primitives.h"
#include "sources.h"

/* No source has this id, since each is below some next id. */
#define SHARED UINT32_MAX

struct window {
  uint64_t number;
  enum window_status status; /* WINDOW_COMPLETE unless it has failed. */
  struct uarray *pieces;
};

struct windows {
  struct workspace *workspace;
  struct sources *sources;
  size_t count;
  struct window open[STREAM_MAX_OPEN_WINDOWS];
};

struct window *windows_find(struct windows *windows, uint64_t number);

/* Whether it is open or can be opened. */
MUST_CHECK bool windows_can_open(struct windows *windows, uint64_t number);

/* Finds or opens a window that can be opened. */
struct window *windows_open(struct windows *windows, uint64_t number);

/* Frees the window's pieces, and with windows_remove() its place too. */
void windows_clear(struct windows *windows, struct window *window);
void windows_remove(struct windows *windows, struct window *window);

/* The lowest open window, or STREAM_END. */
uint64_t windows_lowest(const struct windows *windows);

/* The piece that windows_add() would merge a source's next piece into, or NULL. */
struct uarray *windows_accumulator(struct windows *windows, uint64_t number, uint8_t fold,
                                   uint32_t source);

/* Puts a piece into the list as it is. */
void windows_push(struct window *window, struct uarray *piece, uint8_t fold, uint32_t owner);
/* Takes over a produced piece that a fold made of a source's events, or that is SHARED. */
void windows_add(struct windows *windows, struct window *window, uint8_t fold, uint32_t source,
                 struct uarray *piece);

/* Shares the source's pieces of the windows from `from` on where it is now settled. */
void windows_settle(struct windows *windows, const struct source *source, uint64_t from);

/* Takes a fold's rows out of the window, without those of sources that are left out. */
MUST_CHECK enum window_status windows_gather(struct windows *windows, struct window *window,
                                             uint8_t fold, struct uarray **rows);
