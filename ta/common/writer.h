/*
 * A bounded writer. It never reads its buffer back, so that buffer may be shared memory.
 * Failure is sticky: once something does not fit, nothing more is written.
 */
#pragma once

#include "bytes.h"

struct writer {
  uint8_t *buffer;
  size_t capacity;
  size_t size;
  bool failed;
};

struct writer writer_of(uint8_t *buffer, size_t capacity);

MUST_CHECK bool writer_has_room(const struct writer *writer, size_t size);

/* Passes over the next `size` bytes, for the caller to fill. NULL if they do not fit. */
MUST_CHECK uint8_t *writer_reserve(struct writer *writer, size_t size);

void write_u8(struct writer *writer, uint8_t value);
void write_u16(struct writer *writer, uint16_t value);
void write_u32(struct writer *writer, uint32_t value);
void write_u64(struct writer *writer, uint64_t value);
void write_bytes(struct writer *writer, struct bytes value);

/* What is written between these two gets its length in front. */
MUST_CHECK size_t begin_bytes32(struct writer *writer);
void end_bytes32(struct writer *writer, size_t begun);
