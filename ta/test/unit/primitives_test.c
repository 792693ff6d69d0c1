/* Each primitive against the plainest way to get its rows. */
#include "primitives.h"

#include <stdlib.h>
#include <string.h>

#include "bounds.h"
#include "expression.h"
#include "harness.h"
#include "kernels_check.h"
#include "seeded.h"

#define WIDTH 3

static struct workspace workspace;
static uint64_t seed;

static void begin(uint32_t arena_size) {
  /* From the test's memory, since this program's TA heap is the relay's. */
  int64_t *memory = (int64_t *)(void *)test_alloc(arena_size);
  workspace.arena = (struct arena){
      .memory = memory, .limit = memory + (arena_size / sizeof(int64_t)), .usage.size = arena_size};
  workspace.kernels = best_kernels();
  workspace.hash_key = (struct hash_key){0x243F6A8885A308D3U, 0x13198A2E03707345U};
  workspace.fault = WINDOW_COMPLETE;
  workspace.carries = 0;
  seed = 7;
}

static struct uarray *table(size_t width, size_t rows, const int64_t *words) {
  struct uarray *array = arena_open(&workspace.arena, AS_STATE, rows, width);
  CHECK(array != NULL);
  copy_words(array->words, words, words == NULL ? 0 : rows * width);
  arena_produce(&workspace.arena, array, rows);
  return array;
}

/* Each word has its own spread, of up to `most_bits`, around zero. */
static struct uarray *random_table(size_t rows, unsigned most_bits) {
  struct uarray *array = table(WIDTH, rows, NULL);
  for (size_t word = 0; word < WIDTH; word++) {
    unsigned bits = 1 + (unsigned)(next_random(&seed) % (next_random(&seed) % 2 ? most_bits : 4));
    for (size_t i = 0; i < rows; i++) {
      row_of(array, i)[word] =
          (int64_t)((next_random(&seed) >> (64 - bits)) - ((uint64_t)1 << (bits - 1)));
    }
  }
  return array;
}

static enum window_status attempt(struct node step, const struct uarray *a, const struct uarray *b,
                                  struct uarray **state, struct uarray **output) {
  const struct task task = {.step = &step, .inputs = {a, b}, .state = state};
  return primitive_run(&workspace, &task, output);
}

static struct uarray *run(struct node step, const struct uarray *a, const struct uarray *b) {
  struct uarray *output = NULL;
  CHECK(attempt(step, a, b, NULL, &output) == WINDOW_COMPLETE);
  return output;
}

static bool has_words(const struct uarray *array, const int64_t *words, size_t count) {
  return words_in(array) == count && (count == 0 || memcmp(array->words, words, count * 8) == 0);
}

#define HAS_WORDS(array, ...) \
  has_words((array), (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))

static int by_all_words(const void *a, const void *b, void *descending) {
  for (size_t i = 0; i < WIDTH; i++) {
    int64_t x = ((const int64_t *)a)[i];
    int64_t y = ((const int64_t *)b)[i];
    if (x != y) {
      return (*(uint64_t *)descending >> i & 1U ? x > y : x < y) ? -1 : 1;
    }
  }
  return 0;
}

static struct uarray *sorted_by_libc(const struct uarray *a, const struct uarray *b,
                                     uint64_t descending) {
  struct uarray *all = table(WIDTH, (size_t)a->rows + b->rows, NULL);
  copy_words(all->words, a->words, words_in(a));
  copy_words(row_of(all, a->rows), b->words, words_in(b));
  qsort_r(all->words, all->rows, WIDTH * sizeof(int64_t), by_all_words, &descending);
  return all;
}

TEST(vector_kernels_equal_the_scalar_ones) {
  CHECK(best_kernels() == &SCALAR_KERNELS || vector_kernels_agree());
}

TEST(sort_and_merge_give_the_order_of_qsort_with_either_kernels) {
  static const size_t SIZES[] = {0, 1, 2, 5, 63, 64, 65, 300, 1023, 1024, 5000, 22000};
  for (size_t round = 0; round < 8 * COUNT_OF(SIZES); round++) {
    begin(0x400000);
    seed = round;
    workspace.kernels = round % 2 ? &SCALAR_KERNELS : best_kernels();
    struct uarray *a = random_table(SIZES[round % COUNT_OF(SIZES)], 64);
    struct uarray *b = random_table(next_random(&seed) % 100, 64);
    struct node step = {.primitive = PRIMITIVE_MERGE, .width = WIDTH, .order = {WIDTH, round % 8}};
    struct uarray *expected = sorted_by_libc(a, b, step.order.descending);
    struct uarray *merged = run(step, a, b);
    CHECK(has_words(merged, expected->words, words_in(expected)));
    struct uarray *both = run((struct node){.primitive = PRIMITIVE_CONCAT, .width = WIDTH}, a, b);
    step.primitive = PRIMITIVE_SORT;
    struct uarray *sorted = run(step, both, NULL);
    CHECK(has_words(sorted, expected->words, words_in(expected)));
  }
}

TEST(narrow_rows_sort_stably_whether_or_not_they_fit_the_cache) {
  for (size_t round = 0; round < 8; round++) {
    begin(0x400000);
    size_t width = 1 + (round % 2);
    size_t rows = round & 2U ? 0x10001 : 2000;
    const struct order order = {1, round >> 2U};
    struct uarray *array = table(width, rows, NULL);
    uint64_t checksum = 0;
    for (size_t i = 0; i < rows; i++) {
      /* Every fourth key is a repeat, and one lies far from the others. */
      int64_t key = i % 4 == 3 ? row_of(array, i / 2)[0] : (int64_t)next_random(&seed) / 4;
      row_of(array, i)[width - 1] = (int64_t)i;
      row_of(array, i)[0] = i == 2 ? INT64_MIN : key;
      checksum += (uint64_t)row_of(array, i)[0] * (uint64_t)row_of(array, i)[width - 1];
    }
    CHECK(sort_rows(&workspace, array, rows, order));
    CHECK(is_sorted(array, (struct order){(uint8_t)width, order.descending}));
    for (size_t i = 0; i < rows; i++) {
      checksum -= (uint64_t)row_of(array, i)[0] * (uint64_t)row_of(array, i)[width - 1];
    }
    CHECK(checksum == 0);
  }
}

/* Reduces sorted rows in place, one row at a time. */
static size_t fold_by_hand(const struct node *step, struct uarray *sorted) {
  size_t kept = 0;
  size_t in_group = 0;
  for (size_t i = 0; i < sorted->rows; i++) {
    const int64_t *row = row_of(sorted, i);
    int64_t *last = row_of(sorted, kept == 0 ? 0 : kept - 1);
    in_group = kept > 0 && memcmp(last, row, step->group * sizeof(int64_t)) == 0 ? in_group + 1 : 0;
    if (in_group < (step->primitive == PRIMITIVE_REDUCE ? 1 : step->limit)) {
      copy_words(row_of(sorted, kept++), row, WIDTH);
      continue;
    }
    for (size_t word = step->group; step->primitive == PRIMITIVE_REDUCE && word < WIDTH; word++) {
      uint8_t how = step->code.data[word - step->group];
      if (how == AGGREGATE_SUM) {
        last[word] += row[word];
      } else if ((how == AGGREGATE_MIN) == (row[word] < last[word])) {
        last[word] = row[word];
      }
    }
  }
  return kept;
}

/* What a window holds once `input` has gone through the fold. The accumulator may change. */
static struct uarray *folded(struct node step, struct uarray *accumulator,
                             const struct uarray *input, size_t *unfolded) {
  const struct task task = {.step = &step, .inputs = {input}};
  struct uarray *piece = NULL;
  struct uarray *both = NULL;
  CHECK(primitive_fold(&workspace, &task, accumulator, &piece) == WINDOW_COMPLETE);
  CHECK(primitive_combine(&workspace, &step, accumulator, piece, &both) == WINDOW_COMPLETE);
  *unfolded = piece->rows;
  return both;
}

static const struct node SUM_BY_KEY = {.primitive = PRIMITIVE_REDUCE,
                                       .width = 2,
                                       .order = {1, 0},
                                       .group = 1,
                                       .code = {(const uint8_t *)"\x01", 1}};

/* A source that knew the secret could choose keys whose hashes all start with zeros. */
TEST(keys_that_collide_under_one_secret_take_the_general_path_and_not_under_another) {
  begin(0x10000);
  struct uarray *input = table(2, 100, NULL);
  int64_t key = 0;
  for (size_t i = 0; i < input->rows; i++) {
    do {
      key++;
    } while (hash_words(workspace.hash_key, &key, 1) >> 52U != 0);
    row_of(input, i)[0] = key;
    row_of(input, i)[1] = 21;
  }
  size_t unfolded = 0;
  struct uarray *both = folded(SUM_BY_KEY, run(SUM_BY_KEY, input, NULL), input, &unfolded);
  CHECK(unfolded == 92 && both->rows == 100);
  for (size_t i = 0; i < both->rows; i++) {
    CHECK(row_of(both, i)[1] == 42);
  }
  workspace.hash_key = (struct hash_key){next_random(&seed), next_random(&seed) | 1U};
  CHECK(folded(SUM_BY_KEY, run(SUM_BY_KEY, input, NULL), input, &unfolded)->rows == 100);
  CHECK(unfolded == 0);
}

TEST(a_table_is_made_anew_for_another_accumulator_in_the_same_place) {
  begin(0x10000);
  struct uarray *input = table(2, 1, (const int64_t[]){7, 1});
  struct uarray *first = table(2, 2, (const int64_t[]){3, 0, 7, 10});
  size_t unfolded = 0;
  CHECK(HAS_WORDS(folded(SUM_BY_KEY, first, input, &unfolded), 3, 0, 7, 11) && unfolded == 0);
  CHECK(HAS_WORDS(folded(SUM_BY_KEY, first, input, &unfolded), 3, 0, 7, 12) && unfolded == 0);
  arena_retire(&workspace.arena, first);
  struct uarray *second = table(2, 2, (const int64_t[]){7, 20, 9, 0});
  CHECK(second == first);
  CHECK(HAS_WORDS(folded(SUM_BY_KEY, second, input, &unfolded), 7, 21, 9, 0) && unfolded == 0);
}

TEST(two_accumulators_take_turns_with_the_table) {
  begin(0x10000);
  struct uarray *input = table(2, 1, (const int64_t[]){7, 1});
  struct uarray *wide = table(2, 3, (const int64_t[]){3, 0, 5, 0, 7, 10});
  struct uarray *narrow = table(2, 2, (const int64_t[]){7, 20, 9, 0});
  for (int64_t turn = 1; turn <= 2; turn++) {
    size_t unfolded = 0;
    CHECK(HAS_WORDS(folded(SUM_BY_KEY, wide, input, &unfolded), 3, 0, 5, 0, 7, 10 + turn));
    CHECK(unfolded == 0);
    CHECK(HAS_WORDS(folded(SUM_BY_KEY, narrow, input, &unfolded), 7, 20 + turn, 9, 0));
    CHECK(unfolded == 0);
  }
}

TEST(the_table_follows_an_accumulator_that_a_compaction_moves) {
  begin(0x10000);
  struct uarray *input = table(2, 1, (const int64_t[]){7, 1});
  struct uarray *accumulator = table(2, 2, (const int64_t[]){3, 0, 7, 10});
  size_t unfolded = 0;
  CHECK(HAS_WORDS(folded(SUM_BY_KEY, accumulator, input, &unfolded), 3, 0, 7, 11));
  const int64_t *before = accumulator->words;
  CHECK(arena_open(&workspace.arena, AS_STATE, 0x10000 / sizeof(int64_t), 1) == NULL);
  CHECK(accumulator->words != before);
  CHECK(HAS_WORDS(folded(SUM_BY_KEY, accumulator, input, &unfolded), 3, 0, 7, 12));
  CHECK(unfolded == 0);
}

TEST(the_table_takes_only_an_accumulator_whose_rows_a_slot_can_number) {
  for (size_t rows = UINT16_MAX; rows <= UINT16_MAX + 1; rows++) {
    begin(0x400000);
    struct uarray *accumulator = table(2, rows, NULL);
    for (size_t i = 0; i < rows; i++) {
      row_of(accumulator, i)[0] = (int64_t)i;
    }
    size_t unfolded = 0;
    struct uarray *both =
        folded(SUM_BY_KEY, accumulator, table(2, 1, (const int64_t[]){7, 1}), &unfolded);
    CHECK(both->rows == rows && row_of(both, 7)[1] == 1 && unfolded == (rows > UINT16_MAX));
  }
}

/* Few values, so that keys repeat and ranks tie. */
static struct uarray *crowded_table(size_t width, size_t rows) {
  struct uarray *array = table(width, rows, NULL);
  for (size_t i = 0; i < words_in(array); i++) {
    array->words[i] = (int64_t)(next_random(&seed) % 9) - 4;
  }
  return array;
}

TEST(each_shape_of_the_table_gives_what_sorting_and_merging_give) {
  static const uint8_t SUMS[] = {AGGREGATE_SUM, AGGREGATE_SUM};
  static const uint8_t MIXED[] = {AGGREGATE_SUM, AGGREGATE_MAX};
  static const struct {
    uint8_t primitive, group, width;
    uint32_t limit;
    struct order order;
    const uint8_t *aggregates;
  } SHAPES[] = {
      {PRIMITIVE_UNIQUE, 1, 1, 1, {1, 0}, NULL},  {PRIMITIVE_REDUCE, 1, 1, 0, {1, 0}, SUMS},
      {PRIMITIVE_REDUCE, 1, 2, 0, {1, 0}, SUMS},  {PRIMITIVE_REDUCE, 1, 3, 0, {1, 0}, SUMS},
      {PRIMITIVE_REDUCE, 2, 3, 0, {2, 0}, SUMS},  {PRIMITIVE_REDUCE, 2, 4, 0, {2, 0}, SUMS},
      {PRIMITIVE_REDUCE, 1, 3, 0, {1, 0}, MIXED}, {PRIMITIVE_TOP_K, 1, 2, 1, {2, 0}, NULL},
      {PRIMITIVE_TOP_K, 1, 2, 4, {2, 2}, NULL},   {PRIMITIVE_TOP_K, 1, 2, 4, {1, 1}, NULL},
      {PRIMITIVE_TOP_K, 1, 3, 4, {2, 2}, NULL},   {PRIMITIVE_TOP_K, 0, 2, 64, {1, 0}, NULL},
  };
  for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
    begin(0x40000);
    struct node step = {.primitive = SHAPES[i].primitive,
                        .width = SHAPES[i].width,
                        .order = SHAPES[i].order,
                        .group = SHAPES[i].group,
                        .limit = SHAPES[i].limit};
    if (SHAPES[i].aggregates != NULL) {
      step.code = BYTES(SHAPES[i].aggregates, (size_t)step.width - step.group);
    }
    struct uarray *accumulator = run(step, crowded_table(step.width, 5), NULL);
    size_t fast_rows = 0;
    for (size_t batch = 0; batch < 8; batch++) {
      struct uarray *input = crowded_table(step.width, 30);
      struct uarray *piece = run(step, input, NULL);
      struct uarray *expected = NULL;
      CHECK(primitive_combine(&workspace, &step, accumulator, piece, &expected) == WINDOW_COMPLETE);
      size_t unfolded = 0;
      accumulator = folded(step, accumulator, input, &unfolded);
      CHECK(has_words(accumulator, expected->words, words_in(expected)));
      fast_rows += piece->rows - unfolded;
    }
    CHECK(fast_rows > 0);
  }
}

TEST(a_sum_that_overflows_only_on_the_way_is_still_exact) {
  begin(0x10000);
  size_t unfolded = 0;
  CHECK(HAS_WORDS(folded(SUM_BY_KEY, table(2, 1, (const int64_t[]){7, INT64_MAX}),
                         table(2, 2, (const int64_t[]){7, 5, 7, -6}), &unfolded),
                  7, INT64_MAX - 1));
  CHECK(workspace.carries == 0);

  /* The table carries up, and the general path down. */
  struct uarray *above = folded(SUM_BY_KEY, table(2, 1, (const int64_t[]){7, INT64_MAX}),
                                table(2, 1, (const int64_t[]){7, 1}), &unfolded);
  CHECK(unfolded == 0 && workspace.carries != 0);
  struct uarray *both = NULL;
  CHECK(primitive_combine(&workspace, &SUM_BY_KEY, above, table(2, 1, (const int64_t[]){7, -3}),
                          &both) == WINDOW_COMPLETE);
  CHECK(HAS_WORDS(both, 7, INT64_MAX - 2) && workspace.carries == 0);
}

TEST(sums_that_overflow_in_opposite_directions_do_not_cancel) {
  begin(0x10000);
  const int64_t by_key[] = {1, INT64_MAX, 1, 1, 2, INT64_MIN, 2, -1};
  CHECK(run(SUM_BY_KEY, table(2, 4, by_key), NULL)->rows == 2 && take_carries(&workspace) != 0);
  const struct node two_sums = {
      .primitive = PRIMITIVE_REDUCE, .width = 2, .code = TEXT_BYTES("\x01\x01")};
  const int64_t by_column[] = {INT64_MAX, INT64_MIN, 1, -1};
  CHECK(run(two_sums, table(2, 2, by_column), NULL)->rows == 1 && take_carries(&workspace) != 0);
}

TEST(a_fold_that_finds_no_room_leaves_its_accumulator_as_it_was) {
  size_t refusals = 0;
  size_t successes = 0;
  for (uint32_t size = 6000; size < 16000; size += 200) {
    begin(size);
    struct uarray *accumulator = table(2, 1, (const int64_t[]){0, 1});
    struct uarray *input = table(2, 100, NULL);
    for (size_t i = 0; i < input->rows; i++) {
      row_of(input, i)[0] = (int64_t)(99 - i);
      row_of(input, i)[1] = 1;
    }
    const struct task task = {.step = &SUM_BY_KEY, .inputs = {input}};
    uint32_t held = workspace.arena.usage.held;
    struct uarray *piece = NULL;
    if (primitive_fold(&workspace, &task, accumulator, &piece) == WINDOW_COMPLETE) {
      CHECK(accumulator->words[1] + piece->rows == 101);
      successes++;
    } else {
      CHECK(HAS_WORDS(accumulator, 0, 1) && workspace.arena.usage.held == held);
      refusals++;
    }
  }
  CHECK(refusals > 0 && successes > 0);
}

TEST(a_fold_of_two_pieces_equals_the_primitive_on_all_their_rows) {
  static const uint8_t HOW[] = {AGGREGATE_MAX, AGGREGATE_SUM, AGGREGATE_MIN};
  size_t fast_rows = 0;
  const struct node steps[] = {
      {.primitive = PRIMITIVE_REDUCE, .code = ARRAY_BYTES(HOW)},
      {.primitive = PRIMITIVE_REDUCE, .order = {1, 0}, .group = 1, .code = BYTES(HOW + 1, 2)},
      {.primitive = PRIMITIVE_REDUCE, .order = {2, 0}, .group = 2, .code = BYTES(HOW, 1)},
      {.primitive = PRIMITIVE_UNIQUE, .order = {WIDTH, 0}, .group = WIDTH, .limit = 1},
      {.primitive = PRIMITIVE_TOP_K, .order = {WIDTH, 2}, .group = 1, .limit = 3},
      {.primitive = PRIMITIVE_TOP_K, .order = {WIDTH, 5}, .limit = 10},
  };
  for (size_t round = 0; round < 20 * COUNT_OF(steps); round++) {
    begin(0x40000);
    seed = round;
    struct node step = steps[round % COUNT_OF(steps)];
    step.width = WIDTH;
    struct uarray *a = random_table(next_random(&seed) % 500, 40);
    struct uarray *b = random_table(next_random(&seed) % 3 * 100, 40);
    struct uarray *expected = sorted_by_libc(a, b, step.order.descending);
    size_t rows = fold_by_hand(&step, expected);
    struct uarray *first = run(step, a, NULL);
    struct uarray *both = NULL;
    CHECK(primitive_combine(&workspace, &step, first, run(step, b, NULL), &both) ==
          WINDOW_COMPLETE);
    CHECK(has_words(both, expected->words, rows * WIDTH));
    size_t unfolded = 0;
    CHECK(has_words(folded(step, first, b, &unfolded), expected->words, rows * WIDTH));
    fast_rows += run(step, b, NULL)->rows - unfolded;
  }
  CHECK(fast_rows > 100);
}

TEST(a_sum_fails_only_if_its_total_does_not_fit) {
  begin(0x10000);
  const struct node sum = {.primitive = PRIMITIVE_REDUCE, .width = 1, .code = TEXT_BYTES("\x01")};
  const int64_t values[] = {INT64_MAX, INT64_MAX, 1, INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN};
  CHECK(HAS_WORDS(run(sum, table(1, 5, values), NULL), -1) && take_carries(&workspace) == 0);
  CHECK(run(sum, table(1, 2, values + 1), NULL)->rows == 1 && take_carries(&workspace) != 0);
  CHECK(run(sum, table(1, 7, values), NULL)->rows == 1 && take_carries(&workspace) != 0);
}

TEST(a_median_gives_both_middle_values_of_each_key) {
  begin(0x10000);
  const struct node median = {
      .primitive = PRIMITIVE_MEDIAN, .width = 3, .order = {2, 0}, .group = 1};
  struct uarray *input =
      table(2, 8, (const int64_t[]){2, 9, 1, 5, 2, -3, 1, 1, 2, 4, 1, 7, 2, 6, 0, 8});
  CHECK(HAS_WORDS(run(median, input, NULL), 0, 8, 8, 1, 5, 5, 2, 4, 6));
}

TEST(a_join_pairs_every_row_with_each_of_its_key) {
  begin(0x10000);
  struct node join = {.primitive = PRIMITIVE_JOIN, .width = 3, .order = {1, 0}, .group = 1};
  struct uarray *left = table(2, 4, (const int64_t[]){3, 30, 1, 10, 3, 31, 5, 50});
  struct uarray *right = table(2, 4, (const int64_t[]){3, 7, 2, 6, 3, 8, 1, 9});
  CHECK(HAS_WORDS(run(join, left, right), 1, 10, 9, 3, 30, 7, 3, 30, 8, 3, 31, 7, 3, 31, 8));
  join = (struct node){.primitive = PRIMITIVE_JOIN, .width = 4};
  CHECK(run(join, left, right)->rows == 16);
}

TEST(a_primitive_that_finds_no_room_leaves_the_arena_as_it_was) {
  begin(0x10000);
  struct uarray *input = random_table(600, 64);
  uint32_t held = workspace.arena.usage.held;
  struct uarray *output = NULL;
  const struct node all_pairs = {.primitive = PRIMITIVE_JOIN, .width = 2 * WIDTH};
  CHECK(attempt(all_pairs, input, input, NULL, &output) == WINDOW_TOO_LARGE);
  CHECK(output == NULL && workspace.arena.usage.held == held);
}

TEST(a_moving_average_keeps_the_keys_that_a_window_lacks) {
  begin(0x10000);
  const struct node ewma = {.primitive = PRIMITIVE_EWMA,
                            .width = 3,
                            .order = {2, 0},
                            .group = 1,
                            .word = 1,
                            .state_width = 2,
                            .numerator = 1,
                            .denominator = 4};
  struct uarray *state = NULL;
  struct uarray *output = NULL;
  CHECK(!attempt(ewma, table(2, 2, (const int64_t[]){7, -100, 2, 100}), NULL, &state, &output));
  CHECK(HAS_WORDS(output, 2, 100, 100, 7, -100, -100));
  CHECK(!attempt(ewma, table(2, 2, (const int64_t[]){5, 8, 2, 2}), NULL, &state, &output));
  CHECK(HAS_WORDS(output, 2, 2, 76, 5, 8, 8));
  CHECK(!attempt(ewma, table(2, 1, (const int64_t[]){7, -2}), NULL, &state, &output));
  CHECK(HAS_WORDS(output, 7, -2, -76));
  CHECK(HAS_WORDS(state, 2, 76, 5, 8, 7, -76));
}

static uint8_t below(size_t limit) {
  return (uint8_t)(next_random(&seed) % limit);
}

/* Parameters that are often valid and often just not. Returns their size. */
static uint8_t draw_parameters(uint8_t *bytes, uint8_t primitive, uint8_t width) {
  uint8_t keys = bytes[0] = below(width + 2U);
  if (primitive == PRIMITIVE_LEFT_JOIN) {
    return 1;
  }
  if (primitive == PRIMITIVE_QUANTILE) {
    bytes[4] = below(4);
    bytes[8] = below(4);
    return 9;
  }
  if (primitive == PRIMITIVE_LAG) {
    for (size_t i = 8; i < 13; i++) {
      bytes[i] = below(i == 12 ? 2 : 4);
    }
    return 13;
  }
  size_t size = 1 + minus_or_zero(width, keys);
  for (size_t i = 1; i < size; i++) {
    bytes[i] = i <= 2 && below(4) > 0 ? (uint8_t)(AGGREGATE_MIN + i - 1) : below(7);
  }
  bytes[size + 7] = below(4);
  bytes[size + 15] = below(4);
  return (uint8_t)(size + 16);
}

static void run_three_windows(const struct node *step, uint8_t width) {
  struct uarray *state = NULL;
  uint64_t rows_so_far = 0;
  for (int64_t window = 0; window < 3; window++) {
    struct uarray *left = crowded_table(width, below(20));
    if (step->primitive == PRIMITIVE_SESSION) {
      struct node reduce = *step;
      reduce.primitive = PRIMITIVE_REDUCE;
      left = run(reduce, left, NULL);
    }
    struct uarray *right = step->input_count == 2 ? crowded_table(width, below(3)) : NULL;
    const struct task task = {
        .step = step, .inputs = {left, right}, .window_end = 3 * window, .state = &state};
    struct uarray *output = NULL;
    CHECK(primitive_run(&workspace, &task, &output) == WINDOW_COMPLETE);
    CHECK(output->rows <= bound_of_rows(step, left->rows, right == NULL ? 0 : right->rows, 1));
    rows_so_far += left->rows;
    CHECK(state == NULL || (state->rows <= rows_so_far && state->width == step->state_width));
  }
}

TEST(whatever_parameters_are_accepted_keep_a_step_within_its_bound) {
  static struct manifest manifest;
  size_t accepted[PRIMITIVE_SESSION + 1] = {0};
  for (uint64_t round = 0; round < 2000; round++) {
    begin(0x10000);
    seed = round;
    uint8_t primitive = PRIMITIVE_QUANTILE + (round % 4);
    uint8_t width = 1 + below(5);
    uint8_t inputs = primitive == PRIMITIVE_LEFT_JOIN ? 2 : 1;
    uint8_t steps[64] = {2, PHASE_FOLD,   PRIMITIVE_CONCAT, 1,      0, 0,
                         0, PHASE_WINDOW, primitive,        inputs, 1, inputs - 1};
    size_t start = 12U + inputs;
    steps[start - 1] = draw_parameters(steps + start, primitive, width);
    manifest = (struct manifest){.hop = 1, .stream_count = 1, .nodes[0].width = width};
    struct reader reader = reader_of(BYTES(steps, start + steps[start - 1]));
    graph_read_steps(&reader, &manifest);
    if (reader_finish(&reader)) {
      accepted[primitive]++;
      run_three_windows(&manifest.nodes[2], width);
    }
  }
  for (size_t primitive = PRIMITIVE_QUANTILE; primitive <= PRIMITIVE_SESSION; primitive++) {
    CHECK(accepted[primitive] > 10 && accepted[primitive] < 500);
  }
}

TEST(a_projection_copies_only_a_lone_word_or_constant) {
  /* clang-format off */
  static const uint8_t CODE[] = {
      0, 2, OP_WORD, 2,
      0, 9, OP_CONSTANT, 0, 0, 0, 0, 0, 0, 1, 2,
      0, 3, OP_WORD, 1, OP_NOT,
      0, 10, OP_CONSTANT, 0, 0, 0, 0, 0, 0, 1, 2, OP_NOT,
      0, 2, OP_WINDOW_START, OP_NOT};
  /* clang-format on */
  begin(0x10000);
  struct uarray *input = crowded_table(WIDTH, BLOCK_ROWS + 3);
  struct node step = {.primitive = PRIMITIVE_PROJECT, .width = 5, .code = ARRAY_BYTES(CODE)};
  struct uarray *output = run(step, input, NULL);
  CHECK(output->rows == input->rows);
  size_t passing = 0;
  for (size_t i = 0; i < input->rows; i++) {
    const int64_t *row = row_of(input, i);
    CHECK(same_words(row_of(output, i), (const int64_t[]){row[2], 258, row[1] == 0, 0, 1}, 5));
    passing += row[2] != 0;
  }
  step = (struct node){.primitive = PRIMITIVE_FILTER, .width = WIDTH, .code = BYTES(CODE, 4)};
  CHECK(run(step, input, NULL)->rows == passing);
}

TEST(each_operator_gives_its_value_or_names_the_failure) {
  static const struct {
    int64_t opcode, operands, row[3], status, value;
  } CASES[] = {
      {OP_ADD, 2, {INT64_MAX, -1}, WINDOW_COMPLETE, INT64_MAX - 1},
      {OP_ADD, 2, {INT64_MAX, 1}, WINDOW_OVERFLOW, 0},
      {OP_SUBTRACT, 2, {2, 5}, WINDOW_COMPLETE, -3},
      {OP_SUBTRACT, 2, {0, INT64_MIN}, WINDOW_OVERFLOW, 0},
      {OP_MULTIPLY, 2, {-4, 5}, WINDOW_COMPLETE, -20},
      {OP_MULTIPLY, 2, {INT64_MIN, -1}, WINDOW_OVERFLOW, 0},
      {OP_DIVIDE, 2, {-7, 2}, WINDOW_COMPLETE, -3},
      {OP_DIVIDE, 2, {INT64_MIN, -1}, WINDOW_OVERFLOW, 0},
      {OP_DIVIDE, 2, {1, 0}, WINDOW_DIVISION_BY_ZERO, 0},
      {OP_REMAINDER, 2, {-7, 2}, WINDOW_COMPLETE, -1},
      {OP_REMAINDER, 2, {INT64_MIN, -1}, WINDOW_COMPLETE, 0},
      {OP_REMAINDER, 2, {1, 0}, WINDOW_DIVISION_BY_ZERO, 0},
      {OP_MULDIV, 3, {INT64_MIN, INT64_MIN, INT64_MIN}, WINDOW_COMPLETE, INT64_MIN},
      {OP_MULDIV, 3, {5, 1, -2}, WINDOW_COMPLETE, -3},
      {OP_MULDIV, 3, {4, 1, 3}, WINDOW_COMPLETE, 1},
      {OP_MULDIV, 3, {5, 1, 3}, WINDOW_COMPLETE, 2},
      {OP_MULDIV, 3, {INT64_MAX, 3, 2}, WINDOW_OVERFLOW, 0},
      {OP_MULDIV, 3, {1, 1, 0}, WINDOW_DIVISION_BY_ZERO, 0},
      {OP_EQUAL, 2, {3, 3}, WINDOW_COMPLETE, 1},
      {OP_NOT_EQUAL, 2, {3, 3}, WINDOW_COMPLETE, 0},
      {OP_LESS, 2, {-1, 0}, WINDOW_COMPLETE, 1},
      {OP_LESS_EQUAL, 2, {1, 0}, WINDOW_COMPLETE, 0},
      {OP_LESS_EQUAL, 2, {0, 0}, WINDOW_COMPLETE, 1},
      {OP_GREATER, 2, {1, 0}, WINDOW_COMPLETE, 1},
      {OP_GREATER_EQUAL, 2, {-1, 0}, WINDOW_COMPLETE, 0},
      {OP_GREATER_EQUAL, 2, {0, 0}, WINDOW_COMPLETE, 1},
      {OP_AND, 2, {1, 2}, WINDOW_COMPLETE, 1},
      {OP_OR, 2, {0, -5}, WINDOW_COMPLETE, 1},
      {OP_NOT, 1, {7}, WINDOW_COMPLETE, 0},
      {OP_SELECT, 3, {0, 4, 5}, WINDOW_COMPLETE, 5},
      {OP_SELECT, 3, {-1, 4, 5}, WINDOW_COMPLETE, 4},
      {OP_WITHIN, 3, {5, -5, 5}, WINDOW_COMPLETE, 5},
      {OP_WITHIN, 3, {-6, -5, 5}, WINDOW_OVERFLOW, 0},
      {OP_DOUBLE_DIVIDE, 2, {1, 0}, WINDOW_DIVISION_BY_ZERO, 0},
      {OP_DOUBLE_ADD, 2, {INT64_MIN, 0}, WINDOW_OVERFLOW, 0},
      {OP_WINDOW_START, 0, {0}, WINDOW_COMPLETE, 6000},
  };
  begin(0x10000);
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    uint8_t code[] = {OP_WORD, 0, OP_WORD, 1, OP_WORD, 2, 0};
    size_t size = (2 * (size_t)CASES[i].operands) + 1;
    code[size - 1] = (uint8_t)CASES[i].opcode;
    CHECK(expression_is_valid(BYTES(code, size), 3));
    const struct block block = {CASES[i].row, 3, 1, 6000};
    CHECK(expression_run(&workspace, BYTES(code, size), &block) == CASES[i].status);
    CHECK(CASES[i].status != WINDOW_COMPLETE || workspace.blocks[0][0] == CASES[i].value);
  }
}

TEST(code_that_leaves_its_row_or_its_stack_is_invalid) {
  CHECK(!expression_is_valid(NO_BYTES, 1));
  CHECK(!expression_is_valid(TEXT_BYTES("\x01\x01"), 1));
  CHECK(!expression_is_valid(TEXT_BYTES("\x02\x00"), 1));
  CHECK(!expression_is_valid(TEXT_BYTES("\x03\x03"), 1));
  CHECK(!expression_is_valid(TEXT_BYTES("\x03\x04\x03"), 1));
  CHECK(!expression_is_valid(TEXT_BYTES("\x03\x03\x14"), 1));
  CHECK(!expression_is_valid(TEXT_BYTES("\x03\x03\x24"), 1));
  /* LIKE, TOTAL and SCATTER read 2, 3 and 10 words here. */
  const struct bytes readers[] = {TEXT_BYTES("\x15\x01\x02\x00\x01\xFF"), TEXT_BYTES("\x22\x01"),
                                  TEXT_BYTES("\x23\x01")};
  for (size_t i = 0; i < COUNT_OF(readers); i++) {
    size_t words = (const size_t[]){2, 3, 10}[i];
    CHECK(expression_is_valid(readers[i], words + 1) && !expression_is_valid(readers[i], words));
    CHECK(expression_words(readers[i]) == ((uint64_t)2 << words) - 2);
  }
  for (size_t depth = STREAM_MAX_STACK; depth <= STREAM_MAX_STACK + 1; depth++) {
    uint8_t code[(2 * STREAM_MAX_STACK) + 1];
    memset(code, OP_ADD, sizeof(code));
    memset(code, OP_WINDOW_START, depth);
    CHECK(expression_is_valid(BYTES(code, (2 * depth) - 1), 1) == (depth == STREAM_MAX_STACK));
  }
}
