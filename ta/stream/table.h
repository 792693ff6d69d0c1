/*
 * The fast path of a fold. Most rows of a batch have a key that the window has already seen, and a
 * bounded hash table over the accumulator settles those without a sort. A row that the table does
 * not find takes the general path, so keys that collide cost time and never a result.
 */
#pragma once

#include "manifest.h"
#include "workspace.h"

/* Two temporary uArrays. The caller retires them. */
struct sifted {
  struct uarray *accumulator; /* The same keys in the same order, with the settled rows in them. */
  struct uarray *rest;
};

/* False, with nothing held, if the table does not suit the fold or the arena, or a sum overflows.
 */
MUST_CHECK bool table_sift(struct workspace *workspace, const struct node *fold,
                           const struct uarray *accumulator, const struct uarray *input,
                           struct sifted *sifted);
