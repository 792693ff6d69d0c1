#include "arena.h"

/* Taking descriptors from the top may need a compaction, so many are taken at once. */
#define DESCRIPTORS_AT_ONCE 64
#define DESCRIPTOR_WORDS (DESCRIPTORS_AT_ONCE * sizeof(struct uarray) / sizeof(int64_t))

bool arena_create(struct arena *arena, uint32_t size) {
  size_t words = size / sizeof(int64_t);
  *arena = (struct arena){.memory = TEE_Malloc(words * sizeof(int64_t), TEE_MALLOC_FILL_ZERO)};
  if (arena->memory == NULL) {
    return false;
  }
  arena->limit = arena->memory + words;
  arena->usage.size = (uint32_t)(words * sizeof(int64_t));
  return true;
}

void arena_destroy(struct arena *arena) {
  if (arena->memory != NULL) {
    wipe(arena->memory, arena->usage.size);
    TEE_Free(arena->memory);
  }
  *arena = (struct arena){0};
}

static void hold(struct arena *arena, size_t words) {
  arena->usage.held += (uint32_t)(words * sizeof(int64_t));
  arena->usage.most_held = (uint32_t)higher(arena->usage.most_held, arena->usage.held);
}

static void release(struct arena *arena, size_t words) {
  arena->usage.held -= (uint32_t)(words * sizeof(int64_t));
}

/* A gap is named by the uArray below it, or by NULL at the bottom. */
static int64_t *gap_start(const struct arena *arena, const struct uarray *below) {
  return below == NULL ? arena->memory : below->words + words_in(below);
}

static struct uarray *above(const struct arena *arena, const struct uarray *below) {
  return below == NULL ? arena->lowest : below->above;
}

static size_t gap_size(const struct arena *arena, const struct uarray *below) {
  const struct uarray *next = above(arena, below);
  return (size_t)((next == NULL ? arena->limit : next->words) - gap_start(arena, below));
}

static bool ends_group(const struct arena *arena, const struct uarray *array) {
  return above(arena, array) == NULL || !above(arena, array)->follows;
}

static bool gap_fits(const struct arena *arena, const struct uarray *below, size_t words) {
  return ends_group(arena, below) && gap_size(arena, below) >= words;
}

static void reclaim(struct arena *arena, struct uarray *array) {
  if (!array->follows) {
    if (ends_group(arena, array)) {
      arena->usage.groups--;
    } else {
      array->above->follows = false;
    }
  }
  *(array->below == NULL ? &arena->lowest : &array->below->above) = array->above;
  *(array->above == NULL ? &arena->highest : &array->above->below) = array->below;
  if (arena->last_unhinted == array) {
    arena->last_unhinted = NULL;
  }
  release(arena, words_in(array));
  array->link = arena->spare;
  arena->spare = array;
}

/* The last resort: it also frees the retired uArrays that their uGroups still hold. */
static void compact(struct arena *arena) {
  arena->usage.compactions++;
  for (struct uarray *array = arena->lowest, *next = NULL; array != NULL; array = next) {
    next = array->above;
    if (array->state == UARRAY_RETIRED) {
      reclaim(arena, array);
    } else {
      int64_t *start = gap_start(arena, array->below);
      copy_words(start, array->words, start == array->words ? 0 : words_in(array));
      array->words = start;
    }
  }
}

static bool make_room_at_top(struct arena *arena, size_t words) {
  if (gap_size(arena, arena->highest) < words) {
    compact(arena);
  }
  return gap_size(arena, arena->highest) >= words;
}

static bool add_descriptors(struct arena *arena) {
  if (!make_room_at_top(arena, DESCRIPTOR_WORDS)) {
    return arena->spare != NULL;
  }
  arena->limit -= DESCRIPTOR_WORDS;
  hold(arena, DESCRIPTOR_WORDS);
  struct uarray *added = (struct uarray *)(void *)arena->limit;
  TEE_MemFill(added, 0, DESCRIPTORS_AT_ONCE * sizeof(*added));
  for (size_t i = 0; i < DESCRIPTORS_AT_ONCE; i++) {
    added[i].link = arena->spare;
    arena->spare = &added[i];
  }
  return true;
}

/*
 * Fills in `below`, `words` and `follows`. A uGroup that may grow starts low, and the others high,
 * so that they leave it room.
 */
static bool place(struct arena *arena, struct uarray *leader, bool may_grow, size_t words,
                  struct uarray *array) {
  while (leader != NULL && !ends_group(arena, leader)) {
    leader = leader->above;
  }
  struct uarray *below = leader;
  array->follows = leader != NULL && gap_fits(arena, leader, words);
  if (!array->follows) {
    below = may_grow ? NULL : arena->highest;
    const struct uarray *last = may_grow ? arena->highest : NULL;
    while (!gap_fits(arena, below, words) && below != last) {
      below = may_grow ? above(arena, below) : below->below;
    }
    if (!gap_fits(arena, below, words)) {
      if (!make_room_at_top(arena, words)) {
        return false;
      }
      below = arena->highest;
    }
  }
  array->below = below;
  array->words = gap_start(arena, below) + (may_grow ? 0 : gap_size(arena, below) - words);
  return true;
}

struct uarray *arena_open(struct arena *arena, struct placement placement, uint64_t rows,
                          size_t width) {
  if (rows > arena->usage.size / sizeof(int64_t) / width ||
      (arena->spare == NULL && !add_descriptors(arena))) {
    return NULL;
  }
  bool streaming = placement.kind == UARRAY_STREAMING;
  bool unhinted = streaming && !placement.parallel && placement.after == NULL;
  struct uarray placed = {.rows = (uint32_t)rows, .width = (uint8_t)width, .state = UARRAY_OPEN};
  if (!place(arena, unhinted ? arena->last_unhinted : placement.after, streaming, words_in(&placed),
             &placed)) {
    return NULL;
  }
  struct uarray *array = arena->spare;
  arena->spare = array->link;
  *array = placed;
  array->above = above(arena, array->below);
  *(array->below == NULL ? &arena->lowest : &array->below->above) = array;
  *(array->above == NULL ? &arena->highest : &array->above->below) = array;
  if (unhinted) {
    arena->last_unhinted = array;
  }
  hold(arena, words_in(array));
  arena->usage.groups += array->follows ? 0 : 1;
  arena->usage.most_groups = (uint32_t)higher(arena->usage.most_groups, arena->usage.groups);
  return array;
}

void arena_produce(struct arena *arena, struct uarray *array, size_t rows) {
  release(arena, (array->rows - rows) * array->width);
  array->rows = (uint32_t)rows;
  array->state = UARRAY_PRODUCED;
}

void arena_retire(struct arena *arena, struct uarray *array) {
  if (array == NULL) {
    return;
  }
  /* One that was never produced belongs to a refused operation, which must leave nothing behind. */
  if (array->state == UARRAY_OPEN) {
    reclaim(arena, array);
    return;
  }
  array->state = UARRAY_RETIRED;
  while (array != NULL && array->state == UARRAY_RETIRED && !array->follows) {
    struct uarray *next = array->above;
    reclaim(arena, array);
    array = next;
  }
}
