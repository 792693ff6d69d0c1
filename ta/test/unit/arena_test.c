#include "arena.h"

#include "harness.h"
#include "seeded.h"

#define ARENA_SIZE 0x10000
#define ROWS 100
#define ARRAY_SIZE (ROWS * sizeof(int64_t))

static const struct placement UNHINTED = {.kind = UARRAY_STREAMING};
static const struct placement PARALLEL = {.kind = UARRAY_STREAMING, .parallel = true};

static struct uarray *produced(struct arena *arena, struct placement placement) {
  struct uarray *array = arena_open(arena, placement, ROWS, 1);
  CHECK(array != NULL);
  arena_produce(arena, array, ROWS);
  return array;
}

static struct placement after(struct uarray *earlier) {
  return (struct placement){.kind = UARRAY_STREAMING, .after = earlier};
}

TEST(a_consumed_after_chain_shares_a_group_that_is_reclaimed_from_its_front) {
  struct arena arena;
  CHECK(arena_create(&arena, ARENA_SIZE));
  struct uarray *first = produced(&arena, PARALLEL);
  struct uarray *second = produced(&arena, after(first));
  struct uarray *third = produced(&arena, after(first));
  CHECK(arena.usage.groups == 1 && third->words == second->words + ROWS);
  uint32_t held = arena.usage.held;

  arena_retire(&arena, second);
  CHECK(arena.usage.held == held);
  arena_retire(&arena, first);
  CHECK(arena.usage.held == held - (2 * ARRAY_SIZE) && arena.usage.groups == 1);
  arena_destroy(&arena);
}

TEST(a_straggler_holds_back_unhinted_arrays_but_not_parallel_ones) {
  for (int parallel = 0; parallel <= 1; parallel++) {
    struct arena arena;
    CHECK(arena_create(&arena, ARENA_SIZE));
    produced(&arena, parallel ? PARALLEL : UNHINTED);
    uint32_t held = arena.usage.held;
    arena_retire(&arena, produced(&arena, parallel ? PARALLEL : UNHINTED));
    CHECK(arena.usage.held == held + (parallel ? 0 : ARRAY_SIZE));
    arena_destroy(&arena);
  }
}

TEST(sizes_that_would_wrap_are_refused) {
  struct arena arena;
  CHECK(arena_create(&arena, ARENA_SIZE));
  CHECK(arena_open(&arena, UNHINTED, (uint64_t)1 << 32U, 1) == NULL);
  CHECK(arena_open(&arena, UNHINTED, (uint64_t)1 << 58U, 64) == NULL);
  arena_destroy(&arena);
}

static void check_layout(const struct arena *arena) {
  size_t words = (arena->usage.size / sizeof(int64_t)) - (size_t)(arena->limit - arena->memory);
  size_t groups = 0;
  const int64_t *end = arena->memory;
  for (const struct uarray *array = arena->lowest; array != NULL; array = array->above) {
    CHECK(array->words >= end && (array->follows || array->state != UARRAY_RETIRED));
    end = array->words + words_in(array);
    words += words_in(array);
    groups += !array->follows;
  }
  CHECK(end <= arena->limit && words * sizeof(int64_t) == arena->usage.held);
  CHECK(groups == arena->usage.groups);
}

TEST(whatever_the_hints_no_word_is_lost_and_only_live_arrays_fill_the_arena) {
  struct arena arena;
  CHECK(arena_create(&arena, ARENA_SIZE));
  struct uarray *live[150] = {0};
  size_t live_words = 0;
  size_t refusals = 0;
  uint64_t seed = 1;
  for (int step = 0; step < 20000; step++) {
    size_t slot = next_random(&seed) % COUNT_OF(live);
    if (live[slot] != NULL) {
      for (size_t i = 0; i < words_in(live[slot]); i++) {
        CHECK(live[slot]->words[i] == (int64_t)((slot << 16U) + i));
      }
      live_words -= words_in(live[slot]);
      arena_retire(&arena, live[slot]);
      live[slot] = NULL;
      continue;
    }
    const struct placement choices[] = {UNHINTED, PARALLEL, AS_STATE,
                                        after(live[next_random(&seed) % COUNT_OF(live)])};
    size_t rows = next_random(&seed) % 180;
    struct uarray *array = arena_open(&arena, choices[next_random(&seed) % 4], rows, 2);
    if (array == NULL) {
      size_t descriptors = arena.spare == NULL ? 64 * sizeof(struct uarray) / sizeof(int64_t) : 0;
      CHECK(live_words + (2 * rows) + descriptors > (size_t)(arena.limit - arena.memory));
      refusals++;
    } else {
      for (size_t i = 0; i < words_in(array); i++) {
        array->words[i] = (int64_t)((slot << 16U) + i);
      }
      arena_produce(&arena, array, next_random(&seed) % (rows + 1));
      live[slot] = array;
      live_words += words_in(array);
    }
    check_layout(&arena);
  }
  CHECK(refusals > 0 && arena.usage.compactions > 0);
  arena_destroy(&arena);
}
