/* A query as the AS signed it. Parsing checks all that the primitives later rely on. */
#pragma once

#include "certificate.h"
#include "columns.h"
#include "graph.h"
#include "zone.h"

#define MANIFEST_MAX_SIZE 65535
#define PRINCIPAL_SUFFIX "@stream"

/* In a query with no window, the stream's node keeps the rows that wait for their tick. */
#define WAITING_ROWS 0
/* Those rows begin with their event's send time, source and ordinal. */
#define PACED_KEY_WORDS 10

struct stream {
  struct bytes filter;
  struct bytes time_column; /* Empty if events are timed by their messages. */
  struct zone zone;         /* Of times in JSON that have no offset. */
  uint64_t lateness;
  struct bytes columns; /* For read_column(). */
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
  struct zone zone;    /* Whose local time the size and the hop are in. */
  uint16_t paced_rows; /* In each tick of a query with no window, or 0. See pace.h. */
  uint8_t table_keys;  /* The words of the lookup table's key. */
  uint8_t table_width; /* 0 if the query has none. */
  uint16_t minimum_sources;
  uint64_t silence;
  bool is_partitioned;  /* No row of a result depends on more than one source. */
  bool runs_when_empty; /* A window without events can have rows. */
  uint64_t lingering;   /* In how many windows after one with events a session can end. */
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

/* How many sources a window with values needs if others are left out, or 0 if it needs all. */
uint32_t manifest_quorum(const struct manifest *manifest);
/* How long after its end a window waits for its sources, at least. */
uint64_t manifest_bound(const struct manifest *manifest);

uint64_t window_start(const struct manifest *manifest, uint64_t window);
uint64_t window_end(const struct manifest *manifest, uint64_t window);

/* How many windows start below this time. */
uint64_t windows_before(const struct manifest *manifest, uint64_t time);

/* How many windows this watermark has passed. For an event's time, that is its first window. */
uint64_t windows_passed(const struct manifest *manifest, uint64_t watermark);
