/* The audit log: records are kept in rows as they come, and leave in Huffman-coded columns. */
#pragma once

#include "huffman.h"
#include "stream_ta.h"

#define AUDIT_CAPACITY 0xC000
/* Beside the coded values, each column has a table. */
#define AUDIT_SEGMENT_MAX_SIZE (AUDIT_CAPACITY + 0x2000)
#define AUDIT_MAX_FIELDS 17
/* Kinds, times, and the fields of each kind and of RUN. */
#define AUDIT_COLUMNS (2 + ((RECORD_SMALL_SEGMENT + 2) * AUDIT_MAX_FIELDS))

/* Starts zeroed, but for `next_id`, which is 1. */
struct audit {
  uint64_t next_id;
  uint32_t segments_written;

  /* Of the segment that is being filled. */
  uint64_t first_id;
  uint16_t record_count;
  size_t size;  /* Of `values`. */
  size_t bound; /* On their size once they are coded, and never below `size`. */
  uint64_t previous[AUDIT_COLUMNS];
  uint16_t column_sizes[AUDIT_COLUMNS]; /* The bytes of its values. */
  uint8_t values[AUDIT_CAPACITY];       /* Record by record, with 7 bits to a byte. */

  struct huffman code;
};

/* Whether the records of one more operation fit, and an EGRESS after them. */
MUST_CHECK bool audit_has_room(const struct audit *audit);

/* How far below AUDIT_SEGMENT_MAX_SIZE the segment stays, if it gets at most one more record. */
size_t audit_spare_size(const struct audit *audit);

/* Takes the fields of its kind, in the order of docs/reference/stream-formats.md. */
#define AUDIT(audit, kind, ...) \
  audit_record((audit), (kind), (const uint64_t[AUDIT_MAX_FIELDS]){__VA_ARGS__})
void audit_record(struct audit *audit, unsigned kind, const uint64_t fields[AUDIT_MAX_FIELDS]);

/* How a record names the uArray with this id. */
uint64_t audit_age(const struct audit *audit, uint64_t id);

/* Writes the records so far as a log segment behind its length, and forgets them. Returns
 * how much padding keeps its size from showing whether a window has failed. */
size_t audit_flush(struct audit *audit, uint8_t worker, uint8_t scratch[AUDIT_CAPACITY],
                   struct writer *writer);

/* Forgets the records so far. */
void audit_discard(struct audit *audit);

/* The TEE's monotonic milliseconds. */
uint64_t audit_clock(void);
