#include "table.h"

#include "aggregates.h"

#define SPARE_SLOT_BITS 4
#define MAX_INSERTION_LIMIT 64

struct table {
  uint16_t
      *slots; /* A row's number plus 1, or 0. For TOP_K, that of the last row of a full group. */
  unsigned bits;
  int64_t *rows;
  size_t count;
  struct hash_key key;
};

SPECIALIZED uint16_t *first_slot(struct table table, uint64_t hash) {
  return table.slots + (hash >> (64U - table.bits));
}

/* A group that finds no free slot is left out. The slots run on past the last hash. */
static void index_groups(struct table table, size_t limit, size_t keys, size_t width) {
  TEE_MemFill(table.slots, 0, (((size_t)1 << table.bits) + MAX_PROBES) * sizeof(*table.slots));
  for (size_t start = 0; start + limit <= table.count;) {
    const int64_t *last = table.rows + ((start + limit - 1) * width);
    if (limit > 1 && !same_words(table.rows + (start * width), last, keys)) {
      start++;
      continue;
    }
    start += limit;
    uint16_t *probed = first_slot(table, hash_words(table.key, last, keys));
    for (size_t i = 0; i < MAX_PROBES; i++) {
      if (probed[i] == 0) {
        probed[i] = (uint16_t)start;
        break;
      }
    }
  }
}

SPECIALIZED int64_t *find(struct table table, uint64_t hash, const int64_t *row, size_t keys,
                          size_t width) {
  const uint16_t *probed = first_slot(table, hash);
  for (size_t i = 0; i < MAX_PROBES && probed[i] != 0; i++) {
    int64_t *candidate = table.rows + ((probed[i] - 1U) * width);
    if (same_words(candidate, row, keys)) {
      return candidate;
    }
  }
  return NULL;
}

/* The keys are known to be equal. */
SPECIALIZED bool comes_before(const int64_t *row, const int64_t *other, struct order order,
                              size_t keys, size_t width) {
  for (size_t i = keys; i < width && i < order.keys; i++) {
    int64_t flip = -(int64_t)(order.descending >> i & 1U);
    if (i + 1 == width || row[i] != other[i]) {
      return (row[i] ^ flip) < (other[i] ^ flip);
    }
  }
  return false;
}

/* Puts the row in its place among a full group's, which loses its last. */
SPECIALIZED void displace(int64_t *last, const int64_t *row, const struct node *fold, size_t keys,
                          size_t width) {
  int64_t *place = last;
  for (size_t i = 1; i < fold->limit && comes_before(row, place - width, fold->order, keys, width);
       i++) {
    copy_row(place + keys, place + keys - width, width - keys);
    place -= width;
  }
  copy_row(place + keys, row + keys, width - keys);
}

enum effect { SUM_UP, AGGREGATE, RANK };

/* Writes the rows that it cannot fold to `sifted->rest`, and returns their end. */
SPECIALIZED int64_t *sift(struct table table, const struct node *fold, struct sifted *sifted,
                          const struct uarray *input, enum effect effect, size_t keys,
                          size_t width) {
  const struct node step = *fold; /* A copy, which no write to a row can be thought to change. */
  int64_t *rest = sifted->rest->words;
  uint64_t carries = 0;
  for (const int64_t *row = input->words, *end = row_of(input, input->rows); row < end;
       row += width) {
    uint64_t hash = hash_words(table.key, row, keys);
    int64_t *found = find(table, hash, row, keys, width);
    if (found == NULL) {
      copy_row(rest, row, width);
      rest += width;
    } else if (effect != RANK) {
      carries += weigh_carries(accumulate(table.key, found + keys, row + keys,
                                          effect == SUM_UP ? NULL : step.code.data, width - keys),
                               hash);
    } else if (comes_before(row, found, step.order, keys, width)) {
      displace(found, row, &step, keys, width);
    }
  }
  sifted->carries = carries;
  return rest;
}

static enum effect effect_of(const struct node *fold) {
  if (fold->primitive == PRIMITIVE_TOP_K) {
    return RANK;
  }
  for (size_t i = 0; i < fold->code.size; i++) {
    if (fold->code.data[i] != AGGREGATE_SUM) {
      return AGGREGATE;
    }
  }
  return SUM_UP; /* UNIQUE has nothing to add. */
}

#define SHAPE(effect, keys, width) ((unsigned)(effect) << 16U | (keys) << 8U | (width))
#define SIFT_SHAPE(effect, keys, width) \
  case SHAPE(effect, keys, width):      \
    return sift(table, fold, sifted, input, effect, keys, width)

static int64_t *sift_any_shape(struct table table, const struct node *fold, struct sifted *sifted,
                               const struct uarray *input) {
  enum effect effect = effect_of(fold);
  switch (SHAPE(effect, (unsigned)fold->group, fold->width)) {
    SIFT_SHAPE(RANK, 1U, 2U);
    SIFT_SHAPE(SUM_UP, 1U, 1U);
    SIFT_SHAPE(SUM_UP, 1U, 2U);
    SIFT_SHAPE(SUM_UP, 1U, 3U);
    SIFT_SHAPE(SUM_UP, 2U, 3U);
    SIFT_SHAPE(SUM_UP, 2U, 4U);
    default:
      return sift(table, fold, sifted, input, effect, fold->group, fold->width);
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

/* An accumulator keeps its keys and their order for as long as it lives. */
static struct table table_for(struct workspace *workspace, const struct node *fold,
                              struct uarray *accumulator) {
  size_t limit = fold->primitive == PRIMITIVE_TOP_K ? fold->limit : 1;
  unsigned bits =
      (unsigned)lower(MAX_SLOT_BITS, bit_length(accumulator->rows / limit) + SPARE_SLOT_BITS);
  const struct table table = {workspace->slots, bits, accumulator->words, accumulator->rows,
                              workspace->hash_key};
  if (workspace->indexed != accumulator || !accumulator->was_indexed) {
    index_groups(table, limit, fold->group, fold->width);
    workspace->indexed = accumulator;
    accumulator->was_indexed = true;
  }
  return table;
}

bool table_sift(struct workspace *workspace, const struct node *fold, struct uarray *accumulator,
                const struct uarray *input, struct sifted *sifted) {
  if (!suits(fold) || accumulator->rows > UINT16_MAX) {
    return false;
  }
  struct arena *arena = &workspace->arena;
  bool changes = fold->group < fold->width;
  sifted->backup = changes ? arena_open(arena, AS_TEMPORARY, accumulator->rows, fold->width) : NULL;
  sifted->rest = arena_open(arena, AS_TEMPORARY, input->rows, fold->width);
  if ((changes && sifted->backup == NULL) || sifted->rest == NULL) {
    arena_retire(arena, sifted->rest);
    arena_retire(arena, sifted->backup);
    return false;
  }
  if (changes) {
    copy_words(sifted->backup->words, accumulator->words, words_in(accumulator));
  }
  const int64_t *end = sift_any_shape(table_for(workspace, fold, accumulator), fold, sifted, input);
  arena_produce(arena, sifted->rest, (size_t)(end - sifted->rest->words) / input->width);
  return true;
}

void table_finish(struct workspace *workspace, struct uarray *accumulator,
                  const struct sifted *sifted, bool keep) {
  if (keep) {
    workspace->carries += sifted->carries;
  } else if (sifted->backup != NULL) {
    copy_words(accumulator->words, sifted->backup->words, words_in(accumulator));
  }
  arena_retire(&workspace->arena, sifted->rest);
  arena_retire(&workspace->arena, sifted->backup);
}
