#include "table.h"

#define MAX_PROBES 8
#define MAX_SLOT_BITS 16
#define SPARE_SLOT_BITS 2
#define MAX_INSERTION_LIMIT 64
#define GOLDEN_RATIO 0x9E3779B97F4A7C15U

/* Copied into each caller, so that the loops over a key and a row have constant bounds. */
#define SPECIALIZED static inline __attribute__((always_inline))

/* The slots lie in a uArray, whose words have another type. */
typedef uint16_t __attribute__((may_alias)) slot;

struct table {
  slot *slots; /* A row's number plus 1, or 0. For TOP_K, that of the last row of a full group. */
  unsigned bits;
  int64_t *rows;
};

SPECIALIZED size_t first_slot(struct table table, const int64_t *row, size_t keys) {
  uint64_t hash = 0;
  for (size_t i = 0; i < keys; i++) {
    hash = ((hash >> 32U | hash << 32U) ^ (uint64_t)row[i]) * GOLDEN_RATIO;
  }
  return hash >> (64U - table.bits);
}

/* A group that finds no free slot is left out. The slots run on past the last hash. */
SPECIALIZED void index_groups(struct table table, size_t rows, size_t limit, size_t keys,
                              size_t width) {
  for (size_t start = 0; start + limit <= rows;) {
    const int64_t *last = table.rows + ((start + limit - 1) * width);
    if (limit > 1 && !same_words(table.rows + (start * width), last, keys)) {
      start++;
      continue;
    }
    start += limit;
    slot *probed = table.slots + first_slot(table, last, keys);
    for (size_t i = 0; i < MAX_PROBES; i++) {
      if (probed[i] == 0) {
        probed[i] = (uint16_t)start;
        break;
      }
    }
  }
}

SPECIALIZED int64_t *find(struct table table, const int64_t *row, size_t keys, size_t width) {
  const slot *probed = table.slots + first_slot(table, row, keys);
  for (size_t i = 0; i < MAX_PROBES && probed[i] != 0; i++) {
    int64_t *candidate = table.rows + ((probed[i] - 1U) * width);
    if (same_words(candidate, row, keys)) {
      return candidate;
    }
  }
  return NULL;
}

/* Returns whether a sum has overflowed. */
SPECIALIZED bool accumulate(int64_t *total, const int64_t *row, const uint8_t *aggregates,
                            size_t count) {
  bool overflow = false;
  for (size_t i = 0; i < count; i++) {
    if (aggregates[i] == AGGREGATE_SUM) {
      overflow |= __builtin_add_overflow(total[i], row[i], &total[i]);
    } else if (aggregates[i] == AGGREGATE_MIN ? row[i] < total[i] : row[i] > total[i]) {
      total[i] = row[i];
    }
  }
  return overflow;
}

/* Puts the row in its place among a full group's, which loses its last. */
static void displace(int64_t *last, const int64_t *row, const struct node *fold) {
  size_t width = fold->width;
  int64_t *place = last;
  for (size_t i = 1; i < fold->limit && compare_rows(row, place - width, fold->order) < 0; i++) {
    copy_row(place, place - width, width);
    place -= width;
  }
  copy_row(place, row, width);
}

/* The keys are known to be equal. */
SPECIALIZED bool comes_before(const int64_t *row, const int64_t *other, struct order order,
                              size_t keys, size_t width) {
  for (size_t i = keys; i < width && i < order.keys; i++) {
    int64_t flip = -(int64_t)(order.descending >> i & 1U);
    if (row[i] != other[i]) {
      return (row[i] ^ flip) < (other[i] ^ flip);
    }
  }
  return false;
}

/* Writes the rows that it cannot settle to `rest`, and returns their end, or NULL on overflow. */
SPECIALIZED int64_t *sift(struct table table, const struct node *fold, const struct sifted *sifted,
                          const struct uarray *input, size_t keys, size_t width) {
  const struct node step = *fold; /* A copy, which no write to a row can be thought to change. */
  bool reduces = step.primitive == PRIMITIVE_REDUCE;
  index_groups(table, sifted->accumulator->rows, reduces ? 1 : step.limit, keys, width);
  int64_t *rest = sifted->rest->words;
  bool overflow = false;
  for (const int64_t *row = input->words, *end = row_of(input, input->rows); row < end;
       row += width) {
    int64_t *found = find(table, row, keys, width);
    if (found == NULL) {
      copy_row(rest, row, width);
      rest += width;
    } else if (reduces) {
      overflow |= accumulate(found + keys, row + keys, step.code.data, width - keys);
    } else if (comes_before(row, found, step.order, keys, width)) {
      displace(found, row, fold);
    }
  }
  return overflow ? NULL : rest;
}

#define SHAPE(keys, width) ((keys) << 8U | (width))
#define SIFT_SHAPE(keys, width) \
  case SHAPE(keys, width):      \
    return sift(table, fold, sifted, input, keys, width)

static int64_t *sift_any_shape(struct table table, const struct node *fold,
                               const struct sifted *sifted, const struct uarray *input) {
  switch (SHAPE((unsigned)fold->group, fold->width)) {
    SIFT_SHAPE(1U, 1U);
    SIFT_SHAPE(1U, 2U);
    SIFT_SHAPE(1U, 3U);
    SIFT_SHAPE(2U, 3U);
    SIFT_SHAPE(2U, 4U);
    default:
      return sift(table, fold, sifted, input, fold->group, fold->width);
  }
}

/* A sum without keys has its vector kernel, and a long group would make each insertion slow. */
static bool suits(const struct node *fold) {
  switch (fold->primitive) {
    case PRIMITIVE_REDUCE:
      return fold->group > 0;
    case PRIMITIVE_UNIQUE:
    case PRIMITIVE_TOP_K:
      return fold->limit <= MAX_INSERTION_LIMIT;
    default:
      return false;
  }
}

bool table_sift(struct workspace *workspace, const struct node *fold,
                const struct uarray *accumulator, const struct uarray *input,
                struct sifted *sifted) {
  if (!suits(fold) || accumulator->rows > UINT16_MAX) {
    return false;
  }
  struct arena *arena = &workspace->arena;
  unsigned bits = (unsigned)lower(MAX_SLOT_BITS, bit_length(accumulator->rows) + SPARE_SLOT_BITS);
  size_t slot_words = (((size_t)1 << bits) + MAX_PROBES) * sizeof(slot) / sizeof(int64_t);
  sifted->accumulator = arena_open(arena, AS_TEMPORARY, accumulator->rows, fold->width);
  sifted->rest = arena_open(arena, AS_TEMPORARY, input->rows, fold->width);
  struct uarray *slots = arena_open(arena, AS_TEMPORARY, slot_words, 1);
  const int64_t *end = NULL;
  if (sifted->accumulator != NULL && sifted->rest != NULL && slots != NULL) {
    copy_words(sifted->accumulator->words, accumulator->words, words_in(accumulator));
    TEE_MemFill(slots->words, 0, slot_words * sizeof(int64_t));
    end = sift_any_shape((struct table){(slot *)slots->words, bits, sifted->accumulator->words},
                         fold, sifted, input);
  }
  arena_retire(arena, slots);
  if (end == NULL) {
    arena_retire(arena, sifted->rest);
    arena_retire(arena, sifted->accumulator);
    return false;
  }
  arena_produce(arena, sifted->rest, (size_t)(end - sifted->rest->words) / fold->width);
  return true;
}
