/* The uArrays that the control plane can name, each by a random number. */
#pragma once

#include "arena.h"
#include "stream_ta.h"

/* The node of a batch that is not yet cut into segments. No step takes it. */
#define NODE_OF_BATCH STREAM_MAX_NODES

/* Each request for random bytes is a system call. */
#define REFERENCES_DRAWN_AT_ONCE 64

struct reference {
  uint64_t value;       /* 0 in a free slot. */
  struct uarray *array; /* NULL if it was veiled, and its window is lost. */
  uint64_t id;          /* In the audit log. */
  uint64_t window;      /* Of a batch: that of its next segment. */
  uint64_t until;       /* Of a batch: it has no segment from this window on. */
  uint64_t consumers;   /* One bit for each step that has yet to consume it. */
  uint32_t source;
  uint32_t bound; /* On its rows, if what comes of it is veiled. Otherwise 0. */
  uint8_t node;
  bool share_windows; /* Of a batch: each of its segments has all its rows. */
  bool is_veiled;     /* Of a batch: all that comes of its segments is, however large they are. */
};

/* A reference lives in the slot that its low bits give. Half stay free, so a draw soon finds one.
 */
struct references {
  size_t count;
  size_t undrawn;
  uint64_t random[REFERENCES_DRAWN_AT_ONCE];
  struct reference slots[2 * STREAM_MAX_REFERENCES];
};

MUST_CHECK bool references_have_room(const struct references *references, size_t count);

/* Needs room. Returns the new value. */
uint64_t references_add(struct references *references, struct reference reference);

struct reference *references_find(struct references *references, uint64_t value);

/* Ends the reference, and leaves its uArray to the caller. */
struct uarray *references_remove(struct references *references, struct reference *reference);

/* The lowest window that a live uArray belongs to, or STREAM_END. */
uint64_t references_lowest_window(const struct references *references);

/* Retires the window's segments and all that came from them. */
void references_drop_window(struct references *references, struct arena *arena, uint64_t window);
