/*
 * The fast path of a fold. Most rows of a batch have a key that the window has already seen, and a
 * bounded hash table over the accumulator folds those without a sort. A row that the table does
 * not find takes the general path, so keys that collide cost time and never a result.
 */
#pragma once

#include "manifest.h"
#include "workspace.h"

struct sifted {
  struct uarray *rest;
  struct uarray *backup; /* Of the accumulator, unless the fold cannot change it. */
  uint64_t carries;
};

/*
 * Adds the rows that it can to the accumulator, whose keys and order stay. False, with nothing held
 * or changed, if the table does not suit the fold or the arena.
 */
MUST_CHECK bool table_sift(struct workspace *workspace, const struct node *fold,
                           struct uarray *accumulator, const struct uarray *input,
                           struct sifted *sifted);

/* Retires both uArrays. A step that fails must change nothing, so it can put the accumulator back.
 */
void table_finish(struct workspace *workspace, struct uarray *accumulator,
                  const struct sifted *sifted, bool keep);
