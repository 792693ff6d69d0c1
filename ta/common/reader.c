#include "reader.h"

struct reader reader_of_versions(struct bytes input, char type, uint8_t newest, uint8_t *version) {
  const uint8_t header[] = {'P', 'R', (uint8_t)type};
  struct reader reader = reader_of(input);
  reader_require(&reader, bytes_equal(read_bytes(&reader, sizeof(header)), ARRAY_BYTES(header)));
  *version = read_u8(&reader);
  reader_require(&reader, *version >= 1 && *version <= newest);
  return reader;
}

struct reader reader_of_object(struct bytes input, char type) {
  uint8_t version = 0;
  return reader_of_versions(input, type, 1, &version);
}

struct bytes reader_since(const struct reader *reader, size_t position) {
  if (reader->failed || position >= reader->position) {
    return NO_BYTES;
  }
  return BYTES(reader->input.data + position, reader->position - position);
}

/* Loads each byte exactly once, so a length in shared memory cannot change after its check. */
static inline uint64_t read_integer(struct reader *reader, size_t size) {
  const volatile uint8_t *data = read_bytes(reader, size).data;
  if (data == NULL) {
    return 0;
  }
  uint64_t value = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < size; i++) {
    value = value << 8U | data[i];
  }
  return value;
}

uint8_t read_at_most(struct reader *reader, size_t most) {
  uint8_t value = read_u8(reader);
  reader_require(reader, value <= most);
  return reader->failed ? 0 : value;
}

uint16_t read_u16(struct reader *reader) {
  return (uint16_t)read_integer(reader, sizeof(uint16_t));
}

uint32_t read_u32(struct reader *reader) {
  return (uint32_t)read_integer(reader, sizeof(uint32_t));
}

uint64_t read_u64(struct reader *reader) {
  return read_integer(reader, sizeof(uint64_t));
}

uint64_t read_u63(struct reader *reader) {
  uint64_t value = read_integer(reader, sizeof(uint64_t));
  reader_require(reader, value >> 63U == 0);
  return reader->failed ? 0 : value;
}

struct bytes read_bytes8(struct reader *reader) {
  return read_bytes(reader, read_u8(reader));
}

struct bytes read_bytes16(struct reader *reader) {
  return read_bytes(reader, read_u16(reader));
}

struct bytes read_bytes32(struct reader *reader) {
  return read_bytes(reader, read_u32(reader));
}

struct bytes read_rest(struct reader *reader) {
  return read_bytes(reader, reader->input.size - reader->position);
}

struct bytes read_name(struct reader *reader) {
  uint8_t size = read_u8(reader);
  reader_require(reader, size >= 1 && size <= NAME_MAX_SIZE);
  return read_bytes(reader, size);
}
