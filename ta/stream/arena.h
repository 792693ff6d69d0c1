/*
 * uArrays and uGroups in one bounded block of memory.
 *
 * A uGroup is a run of adjacent uArrays that is reclaimed from its front. When no gap is large
 * enough the arena is compacted, so **any call to arena_open() may move every uArray's words**.
 *
 * The size of a **veiled** uArray is a secret. Such uArrays take what room the others leave, give
 * way to them, and count in no figure, so nothing that happens to the others depends on them.
 */
#pragma once

#include "words.h"

enum uarray_state { UARRAY_OPEN, UARRAY_PRODUCED, UARRAY_RETIRED };

struct uarray {
  int64_t *words;
  struct uarray *below; /* Neighbours by address. */
  struct uarray *above;
  struct uarray *link; /* In its window's list of pieces, or in the list of spare descriptors. */
  uint32_t rows;       /* While it is open, how many it has room for. */
  uint32_t owner;      /* Of a piece. See windows.h. */
  uint16_t tag;        /* Its window's, once find_veiled() has found it there. Otherwise 0. */
  uint8_t node;        /* Of a piece. */
  uint8_t width;
  uint8_t state;
  bool follows;     /* It is in the uGroup of the one below. */
  bool was_indexed; /* By table.c, since it was opened. */
  bool is_veiled;
};

enum uarray_kind { UARRAY_STREAMING, UARRAY_STATE, UARRAY_TEMPORARY };

/* State and temporary uArrays always have a uGroup to themselves. */
struct placement {
  enum uarray_kind kind;
  bool parallel;        /* Hinted: it starts a uGroup. */
  struct uarray *after; /* Hinted: it joins this one's uGroup. */
};

#define AS_STATE ((struct placement){.kind = UARRAY_STATE})
#define AS_TEMPORARY ((struct placement){.kind = UARRAY_TEMPORARY})

/* Without veiled uArrays. */
struct arena_usage {
  uint32_t size;
  uint32_t held; /* Descriptors, and all uArrays that are not reclaimed. */
  uint32_t most_held;
  /* These depend on where uArrays lie, so they stand still once any has been veiled. */
  uint32_t groups;
  uint32_t most_groups;
  uint32_t compactions;
};

struct arena {
  int64_t *memory;
  int64_t *limit; /* Descriptors lie above this, and push it down. */
  struct uarray *lowest;
  struct uarray *highest;
  struct uarray *spare;
  struct uarray *last_unhinted; /* With no hint, uArrays share a uGroup in the order of making. */
  /* Where the last searches for a gap ended: above the one, and below the other. */
  struct uarray *last_low;
  struct uarray *last_high;
  struct arena_usage usage;

  bool is_veiling; /* New uArrays are veiled. */
  bool has_veiled;
  size_t floor; /* Words at the bottom, which hold the descriptors of veiled uArrays. */
  struct uarray *veiled_spare;
  size_t reserved; /* Bytes that the others must leave free. */
  /* Retires some veiled uArrays. False if there are none. */
  bool (*evict)(void *context);
  void *context;
};

MUST_CHECK bool arena_create(struct arena *arena, uint32_t size);
void arena_destroy(struct arena *arena);

/* Says whether the uArrays that are opened from now on are veiled. It may move words too. */
void arena_veil(struct arena *arena, bool is_veiling);

/* An open uArray with room for `rows`, or NULL if the live ones leave too little. */
MUST_CHECK struct uarray *arena_open(struct arena *arena, struct placement placement, uint64_t rows,
                                     size_t width);

/* Fixes its length, and gives back the room that it did not use. */
void arena_produce(struct arena *arena, struct uarray *array, size_t rows);

/* Takes NULL too. */
void arena_retire(struct arena *arena, struct uarray *array);

/* The descriptors of veiled uArrays are numbered. NULL if there is no such one at present. */
struct uarray *arena_veiled_at(const struct arena *arena, size_t number);
size_t arena_number_of(const struct arena *arena, const struct uarray *veiled);

static inline int64_t *row_of(const struct uarray *array, size_t row) {
  return array->words + (row * array->width);
}

static inline size_t words_in(const struct uarray *array) {
  return (size_t)array->rows * array->width;
}
