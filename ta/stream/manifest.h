/* A query as the AS signed it. Parsing checks all that the primitives later rely on. */
#pragma once

#include "certificate.h"
#include "sort.h"

#define MANIFEST_MAX_SIZE 65535
#define PRINCIPAL_SUFFIX "@stream"

struct column {
  struct bytes name;
  uint8_t type;
  uint8_t parameter;
  uint8_t digits; /* Of a DECIMAL. */
};

struct stream {
  struct bytes filter;
  struct bytes time_column;
  uint64_t lateness;
  struct bytes columns; /* For read_column(). */
};

/* What holds for a node's rows whatever the events. Sets of words have a bit for each. */
struct shape {
  uint64_t by_source; /* The words that follow from one source's name. */
  uint64_t key;       /* If it has one: no two rows agree in these words. */
  bool has_key;
  bool has_sums;         /* They come of a REDUCE, whose values mix sources. */
  bool tells_of_sums;    /* Their number depends on such values. */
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
  uint8_t place;      /* Among the folds. */
  uint64_t consumers; /* One bit for each step that names it. */
  struct shape shape; /* From bounds.c. */

  struct order order; /* How the primitive needs its input sorted. */
  uint8_t group;      /* How many leading words make a group. */
  uint8_t word;       /* EWMA's value. */
  uint32_t limit;
  uint32_t numerator;
  uint32_t denominator;
  struct bytes code; /* Expressions, each as bytes16; or REDUCE's aggregates. */
};

/* Borrows from the bytes that it was parsed from. */
struct manifest {
  struct certificate certificate;
  uint64_t issued_at;
  struct bytes query;
  struct bytes audience;
  const uint8_t *ta_key;
  uint64_t size;
  uint64_t hop;
  uint16_t minimum_sources;
  uint64_t silence;
  bool is_partitioned;  /* No row of a result depends on more than one source. */
  bool runs_when_empty; /* A window without events can have rows. */
  struct bytes output_topic;
  struct bytes output_topic_field; /* The topic behind its length. */
  uint8_t stream_count;
  uint8_t node_count;
  uint8_t fold_count;
  uint8_t folds[STREAM_MAX_FOLDS];
  struct stream streams[STREAM_MAX_STREAMS];
  struct node nodes[STREAM_MAX_NODES];
  struct signature signature;
};

/* The signature is the caller's check. */
MUST_CHECK bool manifest_parse(struct bytes encoded, struct manifest *manifest);

struct column read_column(struct reader *reader);
size_t column_words(struct column column);

/* How many sources a window with values needs if others are left out, or 0 if it needs all. */
uint32_t manifest_quorum(const struct manifest *manifest);
/* How long after its end a window waits for its sources, at least. */
uint64_t manifest_bound(const struct manifest *manifest);

/* How many windows start below this time. */
uint64_t windows_before(const struct manifest *manifest, uint64_t time);

/* How many windows this watermark has passed. For an event's time, that is its first window. */
uint64_t windows_passed(const struct manifest *manifest, uint64_t watermark);
