/* A manifest's streams and steps. */
#pragma once

#include "reader.h"
#include "sort.h"

/* What holds for a node's rows whatever the events. Sets of words have a bit for each. */
struct shape {
  uint64_t by_source; /* The words that follow from one source's name. */
  uint64_t key;       /* If it has one: no two rows agree in these words. */
  bool has_key;
  bool has_sums;         /* They come of a REDUCE, whose values mix sources. */
  bool tells_of_sums;    /* Their number depends on such values, or they must be veiled anyway. */
  bool groups_by_source; /* The step has at most one group for each source. */
  bool has_one_left;     /* In a join, a key has at most one row on that side. */
  bool has_one_right;
};

/* A stream or a step. */
struct node {
  uint8_t phase;
  uint8_t primitive;
  uint8_t input_count;
  uint8_t inputs[2];
  uint8_t width;
  uint8_t place;       /* Among the folds. */
  uint8_t state_width; /* Of the rows that it keeps from one window for the next, or 0. */
  uint64_t consumers;  /* One bit for each step that names it. */
  struct shape shape;  /* From bounds.c. */

  struct order order; /* How the primitive needs its input sorted. */
  uint8_t group;      /* How many leading words make a group. */
  uint8_t word;       /* EWMA's value, or the first of LAG's. */
  bool is_of_doubles;
  bool links_words; /* Some aggregate has several words. */
  uint32_t limit;   /* Also LAG's offset. */
  uint32_t numerator;
  uint32_t denominator;
  uint64_t gap;
  uint64_t longest;
  struct bytes code; /* Expressions, each as bytes16; or REDUCE's aggregates. */
};

struct manifest;

/* Reads the steps of a manifest whose streams have been read. */
void graph_read_steps(struct reader *reader, struct manifest *manifest);
