/* The sources that a worker owns, and what each has delivered: "What a worker tracks" in the
 * formats. */
#pragma once

#include "events.h"

/* What a source's last batch was. */
#define SOURCE_UNUSABLE 2U
#define SOURCE_ENDED 4U

/* What did not count, since the source was admitted. Each stops at its highest value. */
struct faults {
  uint32_t late;     /* Events. */
  uint32_t future;   /* Events. */
  uint32_t outside;  /* Events. */
  uint32_t unusable; /* Batches. */
  uint32_t rejected; /* Messages that are no batch. */
};

/* The log has one field for both kinds of bad event, and no field may reach 2^62. */
#define MOST_OUTSIDE 0x3FFFFFFFU

static inline uint64_t bad_events(uint32_t future, uint32_t outside) {
  return (uint64_t)outside << 32U | future;
}

struct source {
  uint32_t id;
  uint8_t lag; /* Above the age of its JSON events when it sends them, or 0 unless they are live. */
  uint8_t stream;
  uint8_t flags;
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
  uint64_t last_rejected; /* Orders such messages, so that none counts twice. */
  struct faults faults;
  struct faults faults_at_close; /* So that a consumer that joins knows which are new. */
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
  struct bytes table; /* Sealed. */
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

void sources_note_close(struct sources *sources);

MUST_CHECK bool source_starts_run(const struct source *source, const struct batch *batch);
/* Whether the batch starts a run just where the last one has stopped. */
MUST_CHECK bool source_follows_on(const struct source *source, const struct batch *batch);
MUST_CHECK bool source_expects(const struct source *source, const struct batch *batch,
                               uint64_t sent_at);

/* Keeps the times of a source's messages in their order, whatever its clock has done. */
void source_order_time(const struct source *source, struct batch *batch);

/* The watermark that the query takes from an expected batch. */
uint64_t source_take_watermark(const struct manifest *manifest, struct source *source,
                               const struct batch *batch, const struct events *events);

/* Counts a message that has no place in the stream. False if it is not later than the last. */
MUST_CHECK bool source_reject(struct source *source, const struct envelope *envelope);
/* Notes an expected batch. Returns whether events may be missing, and if so below which time. */
bool source_accept(const struct sources *sources, struct source *source, const struct batch *batch,
                   uint64_t sent_at, uint64_t watermark, const struct events *events,
                   uint64_t *horizon);

/* Whether the window has all the source's events. */
MUST_CHECK bool source_is_included(const struct sources *sources, const struct source *source,
                                   uint64_t window);

/* Whether it is included, and no later gap can change that. */
MUST_CHECK bool source_is_final(const struct sources *sources, const struct source *source,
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
