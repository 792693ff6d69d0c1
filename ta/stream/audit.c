#include "audit.h"

#include "words.h"

#define SEGMENT_VERSION 2
#define KINDS_COLUMN 0
#define TIMES_COLUMN 1
#define RUN_LAYOUT (RECORD_REJECT + 1)
#define RECORD_MAX_SIZE ((size_t)(2 + AUDIT_MAX_FIELDS) * 11)

/* For each field: `d` if it is stored as a difference, `v` if as its value. */
static const char LAYOUTS[][AUDIT_MAX_FIELDS + 1] = {
    [RECORD_START] = "dd",
    [RECORD_MEMBERSHIP] = "d",
    [RECORD_INGRESS] = "ddddvvvdvv",
    [RECORD_GAP] = "dd",
    [RECORD_SEGMENT] = "vdv",
    [RECORD_FAIL] = "dv",
    [RECORD_CLOSE] = "dvvv",
    [RECORD_EGRESS] = "dvvv",
    [RECORD_IMPORT] = "ddv",
    [RECORD_CHECKPOINT] = "dddddd",
    [RECORD_SOURCE] = "ddddddddvvvvvvvvv",
    [RECORD_WINDOW] = "dv",
    [RECORD_REJECT] = "d",
    [RUN_LAYOUT] = "vvv",
};

_Static_assert(AUDIT_COLUMNS <= UINT8_MAX, "a byte numbers the columns");

uint64_t audit_clock(void) {
  TEE_Time time;
  TEE_GetSystemTime(&time);
  return ((uint64_t)time.seconds * 1000) + time.millis;
}

bool audit_has_room(const struct audit *audit) {
  return audit->size + (3 * RECORD_MAX_SIZE) <= AUDIT_CAPACITY;
}

size_t audit_spare_size(const struct audit *audit) {
  return AUDIT_CAPACITY - lower(AUDIT_CAPACITY, audit->size + RECORD_MAX_SIZE);
}

uint64_t audit_age(const struct audit *audit, uint64_t id) {
  return audit->next_id - id;
}

static void store(struct audit *audit, size_t column, uint64_t value, bool as_difference) {
  if (as_difference) {
    uint64_t difference = value - audit->previous[column];
    audit->previous[column] = value;
    value = difference << 1U ^ (0 - (difference >> 63U));
  }
  audit->has_values[column] = true;
  audit->values[audit->size++] = (uint8_t)column;
  for (; value >= 0x80; value >>= 7U) {
    audit->values[audit->size++] = (uint8_t)(value | 0x80U);
  }
  audit->values[audit->size++] = (uint8_t)value;
}

void audit_record(struct audit *audit, unsigned kind, const uint64_t fields[AUDIT_MAX_FIELDS]) {
  if (audit->record_count++ == 0) {
    audit->first_id = audit->next_id;
  }
  store(audit, KINDS_COLUMN, kind, false);
  store(audit, TIMES_COLUMN, audit_clock(), true);
  size_t layout = kind >= RECORD_RUN ? RUN_LAYOUT : kind;
  for (size_t i = 0; LAYOUTS[layout][i] != '\0'; i++) {
    store(audit, 2 + (layout * AUDIT_MAX_FIELDS) + i, fields[i], LAYOUTS[layout][i] == 'd');
  }
}

/* Finds the column's next value from `*position` on. */
static bool next_value(const struct audit *audit, size_t column, size_t *position,
                       uint64_t *value) {
  while (*position < audit->size) {
    bool found = audit->values[(*position)++] == column;
    *value = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte >= 0x80; shift += 7) {
      byte = audit->values[(*position)++];
      *value |= (uint64_t)(byte & 0x7FU) << shift;
    }
    if (found) {
      return true;
    }
  }
  return false;
}

static void write_column(struct audit *audit, size_t column, struct bit_writer *bits) {
  uint64_t value = 0;
  TEE_MemFill(&audit->code, 0, sizeof(audit->code));
  for (size_t position = 0; next_value(audit, column, &position, &value);) {
    huffman_count(&audit->code, value);
  }
  huffman_write_table(&audit->code, bits);
  for (size_t position = 0; next_value(audit, column, &position, &value);) {
    huffman_write(&audit->code, bits, value);
  }
}

void audit_flush(struct audit *audit, uint8_t worker, struct writer *writer) {
  size_t start = begin_bytes32(writer);
  write_u8(writer, SEGMENT_VERSION);
  write_u8(writer, worker);
  write_u32(writer, ++audit->segments_written);
  write_u64(writer, audit->record_count > 0 ? audit->first_id : audit->next_id);
  write_u16(writer, audit->record_count);
  struct bit_writer bits = {.bytes = writer};
  for (size_t column = 0; column < AUDIT_COLUMNS; column++) {
    if (audit->has_values[column]) {
      write_column(audit, column, &bits);
    }
  }
  pad_to_byte(&bits);
  end_bytes32(writer, start);
  audit_discard(audit);
}

void audit_discard(struct audit *audit) {
  TEE_MemFill(audit->has_values, 0, sizeof(audit->has_values));
  TEE_MemFill(audit->previous, 0, sizeof(audit->previous));
  audit->record_count = 0;
  audit->size = 0;
}
