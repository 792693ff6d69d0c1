/* The sources that a worker owns, and what each has delivered: "What a worker tracks" in the
 * formats. */
#pragma once

#include "events.h"

struct source {
  uint32_t id;
  uint8_t stream;
  bool was_unusable; /* Its last batch. */
  uint8_t principal_size;
  uint8_t principal[NAME_MAX_SIZE];
  uint8_t run[RUN_SIZE];
  uint64_t sequence;
  uint64_t sent_at; /* The latest among its envelopes. */
  uint64_t watermark;
  uint64_t seen_until; /* Above all its event times. */
  uint64_t from;       /* This and the rest are windows. */
  uint64_t until;
  uint64_t reach;
  uint64_t gap_from;
  uint64_t gap_until;
};

struct sources {
  const struct manifest *manifest;
  uint8_t worker;
  uint8_t workers;
  uint32_t version;
  uint32_t next_id;
  uint64_t next; /* The first window that is not closed. */
  size_t count;
  struct source all[STREAM_MAX_SOURCES]; /* By id. */
};

/* Well-formed for its manifest, and not yet verified. */
struct membership {
  struct certificate certificate;
  uint64_t issued_at;
  const uint8_t *manifest_hash;
  uint32_t version;
  uint64_t first_window;
  uint32_t next_id;
  struct bytes entries;
  struct signature signature;
};

MUST_CHECK bool membership_parse(struct bytes encoded, const struct manifest *manifest,
                                 struct membership *membership);

/* Takes a verified membership: any at first, and then only the next version. */
MUST_CHECK enum stream_status sources_admit(struct sources *sources,
                                            const struct membership *membership);

struct source *sources_find(struct sources *sources, uint32_t id);

/* Closes the windows before `next`, and forgets the sources that are members of no other. */
void sources_advance(struct sources *sources, uint64_t next);

MUST_CHECK bool source_starts_run(const struct source *source, const struct batch *batch);
MUST_CHECK bool source_expects(const struct source *source, const struct batch *batch,
                               uint64_t sent_at);

/* Notes an expected batch. Returns whether events may be missing, and if so below which time. */
bool source_accept(const struct sources *sources, struct source *source, const struct batch *batch,
                   uint64_t sent_at, const struct events *events, uint64_t *horizon);

/* Whether the window has all the source's events. */
MUST_CHECK bool source_is_included(const struct sources *sources, const struct source *source,
                                   uint64_t window);

/* Whether it is included, and no later gap can change that. */
MUST_CHECK bool source_is_settled(const struct sources *sources, const struct source *source,
                                  uint64_t window);

MUST_CHECK bool source_is_left_out(const struct sources *sources, const struct source *source,
                                   uint64_t window);

/* How the sources stand towards a run of windows. */
struct census {
  uint32_t included;
  uint32_t awaited;
  uint32_t past_silence;
  uint32_t passed;
  uint32_t left_out;
};

/* Counts for window `next`, and lowers `last` to the last window for which the counts hold. */
struct census sources_census(const struct sources *sources, uint64_t *last);
