#include "audit.h"

#include "words.h"

#define SEGMENT_VERSION 2
#define KINDS_COLUMN 0
#define TIMES_COLUMN 1
#define RUN_LAYOUT (RECORD_SMALL_SEGMENT + 1)
#define RECORD_MAX_SIZE ((size_t)(2 + AUDIT_MAX_FIELDS) * 11)

/* No coded value takes more, with its share of the column's table. */
#define SECRET_VALUE_BITS 88
#define SECRET_VALUE_GROUPS 10

/*
 * For each field: `d` if it is stored as a difference, `v` if as its value, and `s` if it is a
 * difference whose length is a secret.
 */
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
    [RECORD_CHECKPOINT] = "ddddds",
    [RECORD_SOURCE] = "ddddddddvvvvvvvvv",
    [RECORD_WINDOW] = "dv",
    [RECORD_REJECT] = "d",
    [RECORD_SMALL_SEGMENT] = "vd",
    [RUN_LAYOUT] = "vvv",
};

_Static_assert(AUDIT_CAPACITY <= UINT16_MAX, "two bytes hold a place among the values");

uint64_t audit_clock(void) {
  TEE_Time time;
  TEE_GetSystemTime(&time);
  return ((uint64_t)time.seconds * 1000) + time.millis;
}

bool audit_has_room(const struct audit *audit) {
  return audit->bound + (3 * RECORD_MAX_SIZE) <= AUDIT_CAPACITY;
}

size_t audit_spare_size(const struct audit *audit) {
  return AUDIT_CAPACITY - lower(AUDIT_CAPACITY, audit->bound + RECORD_MAX_SIZE);
}

uint64_t audit_age(const struct audit *audit, uint64_t id) {
  return audit->next_id - id;
}

static void store(struct audit *audit, size_t column, uint64_t value, char form) {
  if (form != 'v') {
    uint64_t difference = value - audit->previous[column];
    audit->previous[column] = value;
    value = difference << 1U ^ (0 - (difference >> 63U));
  }
  uint8_t *start = audit->values + audit->size;
  uint8_t *next = start;
  /* A code takes at most a byte on average, and any but a literal's is followed by its bits. */
  audit->bound += form == 's' || value >= HUFFMAN_LITERALS;
  for (size_t groups = 1; value >= 0x80 || (form == 's' && groups < SECRET_VALUE_GROUPS);
       groups++, value >>= 7U) {
    *next++ = (uint8_t)(value | 0x80U);
  }
  *next++ = (uint8_t)value;
  audit->column_sizes[column] += (uint16_t)(next - start);
  audit->size += (size_t)(next - start);
  audit->bound += (size_t)(next - start);
}

static size_t layout_of(uint64_t kind) {
  return kind >= RECORD_RUN ? RUN_LAYOUT : kind;
}

static size_t column_of(size_t layout, size_t field) {
  return 2 + (layout * AUDIT_MAX_FIELDS) + field;
}

void audit_record(struct audit *audit, unsigned kind, const uint64_t fields[AUDIT_MAX_FIELDS]) {
  if (audit->record_count++ == 0) {
    audit->first_id = audit->next_id;
  }
  store(audit, KINDS_COLUMN, kind, 'v');
  store(audit, TIMES_COLUMN, audit_clock(), 'd');
  size_t layout = layout_of(kind);
  for (size_t i = 0; LAYOUTS[layout][i] != '\0'; i++) {
    store(audit, column_of(layout, i), fields[i], LAYOUTS[layout][i]);
  }
}

static uint64_t read_value(struct bytes values, size_t *at) {
  uint64_t value = 0;
  unsigned shift = 0;
  do {
    value |= (uint64_t)(values.data[*at] & 0x7FU) << shift;
    shift += 7;
  } while (values.data[(*at)++] >= 0x80);
  return value;
}

static void move_value(const uint8_t *values, size_t *at, uint8_t *sorted, uint16_t *end) {
  do {
    sorted[(*end)++] = values[*at];
  } while (values[(*at)++] >= 0x80);
}

/* Puts each column's values together, and says where each column ends. */
static void sort_by_column(const struct audit *audit, uint8_t sorted[AUDIT_CAPACITY],
                           uint16_t ends[AUDIT_COLUMNS]) {
  for (size_t column = 0, start = 0; column < AUDIT_COLUMNS; column++) {
    ends[column] = (uint16_t)start;
    start += audit->column_sizes[column];
  }
  for (size_t at = 0; at < audit->size;) {
    size_t layout = layout_of(read_value(BYTES(audit->values, audit->size), &(size_t){at}));
    move_value(audit->values, &at, sorted, &ends[KINDS_COLUMN]);
    move_value(audit->values, &at, sorted, &ends[TIMES_COLUMN]);
    for (size_t i = 0; LAYOUTS[layout][i] != '\0'; i++) {
      move_value(audit->values, &at, sorted, &ends[column_of(layout, i)]);
    }
  }
}

static size_t bits_in(const struct bit_writer *bits) {
  return (8 * bits->bytes->size) + bits->pending_count;
}

/* Its values end at `end`. Returns how many bits of padding would hide the column's length. */
static size_t write_column(struct audit *audit, size_t column, const uint8_t *end,
                           struct bit_writer *bits) {
  const struct bytes values = BYTES(end - audit->column_sizes[column], audit->column_sizes[column]);
  if (values.size == 0) {
    return 0;
  }
  size_t start = bits_in(bits);
  TEE_MemFill(&audit->code, 0, sizeof(audit->code));
  size_t count = 0;
  for (size_t at = 0; at < values.size; count++) {
    huffman_count(&audit->code, read_value(values, &at));
  }
  /* Most columns repeat one small value, which the table says once. */
  bool needs_bits = huffman_write_table(&audit->code, bits);
  for (size_t at = 0; needs_bits && at < values.size;) {
    huffman_write(&audit->code, bits, read_value(values, &at));
  }
  return minus_or_zero(start + 8 + (count * SECRET_VALUE_BITS), bits_in(bits));
}

size_t audit_flush(struct audit *audit, uint8_t worker, uint8_t scratch[AUDIT_CAPACITY],
                   struct writer *writer) {
  size_t start = begin_bytes32(writer);
  write_u8(writer, SEGMENT_VERSION);
  write_u8(writer, worker);
  write_u32(writer, ++audit->segments_written);
  write_u64(writer, audit->record_count > 0 ? audit->first_id : audit->next_id);
  write_u16(writer, audit->record_count);
  struct bit_writer bits = {.bytes = writer};
  size_t padding = 0;
  uint16_t ends[AUDIT_COLUMNS];
  sort_by_column(audit, scratch, ends);
  write_column(audit, KINDS_COLUMN, scratch + ends[KINDS_COLUMN], &bits);
  write_column(audit, TIMES_COLUMN, scratch + ends[TIMES_COLUMN], &bits);
  for (size_t layout = 0; layout < COUNT_OF(LAYOUTS); layout++) {
    for (size_t i = 0; LAYOUTS[layout][i] != '\0'; i++) {
      size_t column = column_of(layout, i);
      size_t spare = write_column(audit, column, scratch + ends[column], &bits);
      padding += LAYOUTS[layout][i] == 's' ? spare : 0;
    }
  }
  size_t padded_size = (bits_in(&bits) + padding + 7) / 8;
  pad_to_byte(&bits);
  end_bytes32(writer, start);
  audit_discard(audit);
  return minus_or_zero(padded_size, writer->size);
}

void audit_discard(struct audit *audit) {
  TEE_MemFill(audit->column_sizes, 0, sizeof(audit->column_sizes));
  TEE_MemFill(audit->previous, 0, sizeof(audit->previous));
  audit->record_count = 0;
  audit->size = 0;
  audit->bound = 0;
}
