/*
 * Sorts by the first word, then each run of equal first words by the second, and so on. A long run
 * takes a radix sort over the bits in which its keys differ, and a short one is ranked. No input
 * makes either slow.
 */
#include "sort.h"

#define SHORT_RUN 64
#define SMALL_RADIX_BITS 8
#define CACHED_WORDS 0x10000

/* Rows to sort by one word, and as much room again. */
struct run {
  int64_t *rows;
  int64_t *spare;
  size_t count;
  size_t width;
  size_t word;
  int64_t flip; /* All ones to descend: the complement reverses the order. */
};

bool is_sorted(const struct uarray *array, struct order order) {
  for (size_t i = 1; order.keys > 0 && i < array->rows; i++) {
    if (compare_rows(row_of(array, i - 1), row_of(array, i), order) > 0) {
      return false;
    }
  }
  return true;
}

static int64_t key_at(const struct run *run, const int64_t *rows, size_t i) {
  return rows[(i * run->width) + run->word] ^ run->flip;
}

static void load_keys(int64_t *keys, const struct run *run, size_t start, size_t count) {
  for (size_t i = 0; i < count; i++) {
    keys[i] = key_at(run, run->rows, start + i);
  }
}

static void rank_sort(struct workspace *workspace, struct run run) {
  int64_t *keys = workspace->blocks[0];
  int64_t *ranks = workspace->blocks[1];
  uint8_t ties[SHORT_RUN] = {0};
  load_keys(keys, &run, 0, run.count);
  workspace->kernels->rank(ranks, keys, run.count);
  for (size_t i = 0; i < run.count; i++) {
    size_t place = (size_t)ranks[i] + ties[ranks[i]]++;
    copy_row(run.spare + (place * run.width), run.rows + (i * run.width), run.width);
  }
  copy_words(run.rows, run.spare, run.count * run.width);
}

/* Some bits of a key's distance from the lowest key. */
struct digit {
  uint64_t min;
  unsigned shift;
  unsigned bits;
};

SPECIALIZED void distribute(uint32_t *buckets, struct run run, struct digit digit, size_t width) {
  run.width = width;
  size_t mask = ((size_t)1 << digit.bits) - 1;
  TEE_MemFill(buckets, 0, (mask + 1) * sizeof(*buckets));
  for (size_t i = 0; i < run.count; i++) {
    buckets[((uint64_t)key_at(&run, run.rows, i) - digit.min) >> digit.shift & mask]++;
  }
  uint32_t start = 0;
  for (size_t value = 0; value <= mask; value++) {
    uint32_t size = buckets[value];
    buckets[value] = start;
    start += size;
  }
  for (size_t i = 0; i < run.count; i++) {
    size_t place =
        buckets[((uint64_t)key_at(&run, run.rows, i) - digit.min) >> digit.shift & mask]++;
    copy_row(run.spare + (place * width), run.rows + (i * width), width);
  }
}

/* Moves the rows to the spare room in the digit's order, and leaves each bucket's end in `buckets`.
 */
static struct run radix_pass(uint32_t *buckets, struct run run, struct digit digit) {
  switch (run.width) {
    case 1:
      distribute(buckets, run, digit, 1);
      break;
    case 2:
      distribute(buckets, run, digit, 2);
      break;
    default:
      distribute(buckets, run, digit, run.width);
      break;
  }
  int64_t *sorted = run.spare;
  run.spare = run.rows;
  run.rows = sorted;
  return run;
}

/* Sorts by the keys' low `length` bits. The rows end up at `home`, which is either of the run's
 * rooms. */
static void sort_low_bits(uint32_t *buckets, struct run run, uint64_t min, unsigned length,
                          int64_t *home) {
  unsigned most_bits = run.count >> (RADIX_BITS - 1) > 0 ? RADIX_BITS : SMALL_RADIX_BITS;
  for (unsigned shift = 0; run.count > 1 && shift < length; shift += most_bits) {
    run = radix_pass(buckets, run,
                     (struct digit){min, shift, (unsigned)lower(most_bits, length - shift)});
  }
  if (run.rows != home) {
    copy_words(home, run.rows, run.count * run.width);
  }
}

static void radix_sort(struct workspace *workspace, struct run run) {
  struct range range = {INT64_MAX, INT64_MIN};
  for (size_t start = 0; start < run.count; start += BLOCK_ROWS) {
    size_t count = lower(BLOCK_ROWS, run.count - start);
    load_keys(workspace->blocks[0], &run, start, count);
    workspace->kernels->cover(&range, workspace->blocks[0], count);
  }
  uint64_t min = (uint64_t)range.min;
  unsigned length = bit_length((uint64_t)range.max - min);
  if (run.count * run.width <= CACHED_WORDS || length <= RADIX_BITS) {
    sort_low_bits(workspace->buckets, run, min, length, run.rows);
    return;
  }
  /* The top bits first, so that the other passes work on parts that fit the processor's cache. */
  length -= SPLIT_BITS;
  run = radix_pass(workspace->part_ends, run, (struct digit){min, length, SPLIT_BITS});
  for (size_t i = 0, start = 0; i < COUNT_OF(workspace->part_ends);
       start = workspace->part_ends[i++]) {
    struct run part = run;
    part.rows += start * run.width;
    part.spare += start * run.width;
    part.count = workspace->part_ends[i] - start;
    sort_low_bits(workspace->buckets, part, min, length, part.spare);
  }
}

/* Sorts each run that shares the words before `all.word`. Returns whether any had several rows. */
static bool sort_runs(struct workspace *workspace, struct run all) {
  bool tied = false;
  for (size_t start = 0, end = 0; start < all.count; start = end) {
    struct run run = all;
    run.rows += start * all.width;
    bool in_order = true;
    for (end = start + 1;
         end < all.count && same_words(run.rows, all.rows + (end * all.width), all.word); end++) {
      in_order &= key_at(&all, all.rows, end - 1) <= key_at(&all, all.rows, end);
    }
    run.count = end - start;
    tied |= run.count > 1;
    if (!in_order) {
      (run.count <= SHORT_RUN ? rank_sort : radix_sort)(workspace, run);
    }
  }
  return tied;
}

bool sort_rows(struct workspace *workspace, struct uarray *array, size_t rows, struct order order) {
  struct uarray *spare = arena_open(&workspace->arena, AS_TEMPORARY, rows, array->width);
  if (spare == NULL) {
    return false;
  }
  struct run all = {array->words, spare->words, rows, array->width, 0, 0};
  for (bool tied = true; tied && all.word < order.keys; all.word++) {
    all.flip = (order.descending >> all.word & 1U) ? -1 : 0;
    tied = sort_runs(workspace, all);
  }
  arena_retire(&workspace->arena, spare);
  return true;
}

void merge_rows(int64_t *out, const struct uarray *a, const struct uarray *b, struct order order) {
  size_t width = a->width;
  const int64_t *left = a->words;
  const int64_t *right = b->words;
  const int64_t *left_end = row_of(a, a->rows);
  const int64_t *right_end = row_of(b, b->rows);
  for (; left < left_end && right < right_end; out += width) {
    bool from_left = compare_rows(left, right, order) <= 0;
    copy_row(out, from_left ? left : right, width);
    left += from_left ? width : 0;
    right += from_left ? 0 : width;
  }
  copy_words(out, left, (size_t)(left_end - left));
  copy_words(out + (left_end - left), right, (size_t)(right_end - right));
}
