#include "writer.h"

struct writer writer_of(uint8_t *buffer, size_t capacity) {
  return (struct writer){.buffer = buffer, .capacity = capacity};
}

bool writer_has_room(const struct writer *writer, size_t size) {
  return !writer->failed && size <= writer->capacity - writer->size;
}

uint8_t *writer_reserve(struct writer *writer, size_t size) {
  if (!writer_has_room(writer, size)) {
    writer->failed = true;
    return NULL;
  }
  uint8_t *reserved = writer->buffer + writer->size;
  writer->size += size;
  return reserved;
}

static inline void write_integer(struct writer *writer, uint64_t value, size_t size) {
  uint8_t *field = writer_reserve(writer, size);
  if (field == NULL) {
    return;
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < size; i++) {
    field[i] = (uint8_t)(value >> (8 * (size - 1 - i)));
  }
}

void write_u8(struct writer *writer, uint8_t value) {
  write_integer(writer, value, sizeof(value));
}

void write_u16(struct writer *writer, uint16_t value) {
  write_integer(writer, value, sizeof(value));
}

void write_u32(struct writer *writer, uint32_t value) {
  write_integer(writer, value, sizeof(value));
}

void write_u64(struct writer *writer, uint64_t value) {
  write_integer(writer, value, sizeof(value));
}

void write_bytes(struct writer *writer, struct bytes value) {
  uint8_t *field = value.size > 0 ? writer_reserve(writer, value.size) : NULL;
  if (field != NULL) {
    TEE_MemMove(field, value.data, value.size);
  }
}

size_t begin_bytes32(struct writer *writer) {
  write_u32(writer, 0);
  return writer->size;
}

void end_bytes32(struct writer *writer, size_t begun) {
  if (!writer->failed) {
    struct writer length = writer_of(writer->buffer + begun - sizeof(uint32_t), sizeof(uint32_t));
    write_u32(&length, (uint32_t)(writer->size - begun));
  }
}
