#include "columns.h"

#define MAX_DIGITS 18
#define GREATEST_DOUBLE 0x7FEFFFFFFFFFFFFF

static struct bytes read_path(struct reader *reader) {
  struct bytes path = read_bytes16(reader);
  struct reader members = reader_of(path);
  do {
    read_bytes8(&members);
  } while (!members.failed && !reader_finish(&members));
  reader_require(reader, !members.failed);
  return path;
}

struct column read_column(struct reader *reader) {
  struct column column = {.name = read_bytes8(reader), .digits = MAX_DIGITS};
  uint8_t flagged = read_u8(reader);
  uint8_t parameter = read_u8(reader);
  column.type = (uint8_t)(flagged & ~(COLUMN_NULLABLE | COLUMN_HAS_PATH));
  column.is_nullable = (flagged & COLUMN_NULLABLE) != 0;
  reader_require(reader, column.type >= TYPE_INT && column.type <= TYPE_ORDINAL);
  if (column.type == TYPE_DECIMAL_WITH_DIGITS) {
    column.type = TYPE_DECIMAL;
    column.digits = read_at_most(reader, MAX_DIGITS);
    reader_require(reader, column.digits >= 1);
  }
  if (column.type == TYPE_VARCHAR || column.type == TYPE_SOURCE || column.type == TYPE_TOPIC) {
    column.size = parameter == 0 ? TEXT_MAX_SIZE : parameter;
    reader_require(
        reader, column.type != TYPE_SOURCE || (parameter == NAME_MAX_SIZE && !column.is_nullable));
  } else {
    column.scale = parameter;
    reader_require(reader, parameter <= (column.type == TYPE_DECIMAL ? MAX_DIGITS : 0));
  }
  column.level = column.type == TYPE_TOPIC ? read_u8(reader) : 0;
  column.path = (flagged & COLUMN_HAS_PATH) != 0 ? read_path(reader) : NO_BYTES;
  return column;
}

size_t column_words(struct column column) {
  return column.is_nullable + (column.size > 0 ? (column.size + 7U) / 8U : 1);
}

bool column_is_member(struct column column) {
  return column.type != TYPE_SOURCE && column.type < TYPE_TOPIC;
}

struct range column_range(struct column column) {
  switch (column.type) {
    case TYPE_INT:
      return (struct range){INT32_MIN, INT32_MAX};
    case TYPE_BOOLEAN:
      return (struct range){0, 1};
    case TYPE_DOUBLE:
      return (struct range){-GREATEST_DOUBLE - 1, GREATEST_DOUBLE};
    case TYPE_DECIMAL: {
      int64_t limit = 1;
      for (size_t i = 0; i < column.digits; i++) {
        limit *= 10;
      }
      return (struct range){1 - limit, limit - 1};
    }
    default:
      return (struct range){INT64_MIN, INT64_MAX};
  }
}

void store_number(struct column column, int64_t value, int64_t *words) {
  words[0] = 0;
  words[column.is_nullable] = value;
}

void store_text(struct column column, struct bytes text, int64_t *words) {
  words[0] = 0;
  for (size_t word = column.is_nullable, at = 0; word < column_words(column);
       word++, at += sizeof(uint64_t)) {
    uint64_t padded = 0;
    if (at < text.size) {
      TEE_MemMove(&padded, text.data + at, lower(sizeof(padded), text.size - at));
    }
    words[word] = (int64_t)(__builtin_bswap64(padded) ^ SIGN_BIT);
  }
}

bool store_null(struct column column, int64_t *words) {
  if (column.size > 0) {
    store_text(column, NO_BYTES, words);
  } else {
    store_number(column, 0, words);
  }
  words[0] = 1;
  return column.is_nullable;
}
