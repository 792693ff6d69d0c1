/*
 * A bounded reader for the conventions of docs/reference/formats.md.
 *
 * Failure is sticky: after a read past the end or an unmet requirement, every read gives zero or
 * an empty view. A parser reads all its fields, and uses none unless reader_finish() is true.
 */
#pragma once

#include "bytes.h"

struct reader {
  struct bytes input;
  size_t position;
  bool failed;
};

static inline struct reader reader_of(struct bytes input) {
  return (struct reader){.input = input};
}

/* Starts after the four-byte header, which must carry this type letter and version 1. */
struct reader reader_of_object(struct bytes input, char type);
/* Likewise for a type with several versions: from 1 to `newest`. */
struct reader reader_of_versions(struct bytes input, char type, uint8_t newest, uint8_t *version);

static inline void reader_require(struct reader *reader, bool condition) {
  if (!condition) {
    reader->failed = true;
  }
}

/* Whether every read succeeded and no byte is left over. */
MUST_CHECK static inline bool reader_finish(const struct reader *reader) {
  return !reader->failed && reader->position == reader->input.size;
}

/* What has been read since the reader was at `position`. */
struct bytes reader_since(const struct reader *reader, size_t position);

/* Inline, since the stream TA reads its expressions anew for each event. It loads the byte once. */
static inline uint8_t read_u8(struct reader *reader) {
  reader->failed |= reader->position == reader->input.size;
  return reader->failed ? 0 : ((const volatile uint8_t *)reader->input.data)[reader->position++];
}

/* A u8 that must not be above `most`. */
uint8_t read_at_most(struct reader *reader, size_t most);
uint16_t read_u16(struct reader *reader);
uint32_t read_u32(struct reader *reader);
uint64_t read_u64(struct reader *reader);

/* A u64 below 2^63, such as a time. Adding two of them cannot overflow. */
uint64_t read_u63(struct reader *reader);

static inline struct bytes read_bytes(struct reader *reader, size_t size) {
  size_t start = reader->position;
  reader_require(reader, size <= reader->input.size - start);
  if (reader->failed || size == 0) {
    return NO_BYTES;
  }
  reader->position += size;
  return BYTES(reader->input.data + start, size);
}

struct bytes read_bytes8(struct reader *reader);
struct bytes read_bytes16(struct reader *reader);
struct bytes read_bytes32(struct reader *reader);
struct bytes read_rest(struct reader *reader);

/* A principal or an audience. Only its length is checked. */
#define NAME_MAX_SIZE 64
struct bytes read_name(struct reader *reader);
