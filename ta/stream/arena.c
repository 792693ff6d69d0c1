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
  return below == NULL ? arena->memory + arena->floor : below->words + words_in(below);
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

static struct uarray **spares(struct arena *arena, bool veiled) {
  return veiled ? &arena->veiled_spare : &arena->spare;
}

static void reclaim(struct arena *arena, struct uarray *array) {
  if (!array->follows) {
    if (ends_group(arena, array)) {
      arena->usage.groups -= !arena->has_veiled;
    } else {
      array->above->follows = false;
    }
  }
  *(array->below == NULL ? &arena->lowest : &array->below->above) = array->above;
  *(array->above == NULL ? &arena->highest : &array->above->below) = array->below;
  if (arena->last_unhinted == array) {
    arena->last_unhinted = NULL;
  }
  if (arena->last_low == array) {
    arena->last_low = array->below;
  }
  if (arena->last_high == array) {
    arena->last_high = array->above;
  }
  release(arena, array->is_veiled ? 0 : words_in(array));
  array->link = *spares(arena, array->is_veiled);
  *spares(arena, array->is_veiled) = array;
}

/* The last resort: it also frees the retired uArrays that their uGroups still hold. */
static void compact(struct arena *arena) {
  arena->usage.compactions += !arena->has_veiled;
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

void arena_veil(struct arena *arena, bool is_veiling) {
  /* From here on a uArray is reclaimed when it is retired, wherever it lies. */
  if (is_veiling && !arena->has_veiled) {
    arena->has_veiled = true;
    compact(arena);
  }
  arena->is_veiling = is_veiling;
}

/* Decides by the figures alone, and make_room_at_top() then does what they promise. */
static bool admits(const struct arena *arena, size_t words) {
  return !arena->has_veiled || arena->is_veiling ||
         arena->usage.held + arena->reserved + (words * sizeof(int64_t)) <= arena->usage.size;
}

static bool make_room_at_top(struct arena *arena, size_t words) {
  if (gap_size(arena, arena->highest) < words) {
    compact(arena);
  }
  while (gap_size(arena, arena->highest) < words && !arena->is_veiling && arena->floor > 0) {
    if (!arena->evict(arena->context)) {
      arena->floor = 0;
      arena->veiled_spare = NULL;
    }
    compact(arena);
  }
  return gap_size(arena, arena->highest) >= words;
}

/* The descriptors of veiled uArrays lie apart, so that they can give way too. */
static int64_t *raise_floor(struct arena *arena) {
  for (struct uarray *array = arena->highest; array != NULL; array = array->below) {
    copy_words(array->words + DESCRIPTOR_WORDS, array->words, words_in(array));
    array->words += DESCRIPTOR_WORDS;
  }
  arena->floor += DESCRIPTOR_WORDS;
  return arena->memory + arena->floor - DESCRIPTOR_WORDS;
}

struct uarray *arena_veiled_at(const struct arena *arena, size_t number) {
  return number < arena->floor * sizeof(int64_t) / sizeof(struct uarray)
             ? (struct uarray *)(void *)arena->memory + number
             : NULL;
}

size_t arena_number_of(const struct arena *arena, const struct uarray *veiled) {
  return (size_t)(veiled - arena_veiled_at(arena, 0));
}

static int64_t *lower_limit(struct arena *arena) {
  arena->limit -= DESCRIPTOR_WORDS;
  hold(arena, DESCRIPTOR_WORDS);
  return arena->limit;
}

static bool add_descriptors(struct arena *arena, struct uarray **spare) {
  if (!admits(arena, DESCRIPTOR_WORDS) || !make_room_at_top(arena, DESCRIPTOR_WORDS)) {
    return *spare != NULL;
  }
  struct uarray *added =
      (struct uarray *)(void *)(arena->is_veiling ? raise_floor(arena) : lower_limit(arena));
  TEE_MemFill(added, 0, DESCRIPTORS_AT_ONCE * sizeof(*added));
  for (size_t i = 0; i < DESCRIPTORS_AT_ONCE; i++) {
    added[i].link = *spare;
    *spare = &added[i];
  }
  return true;
}

/* The first gap that fits, from the one above `below` on, or the last that there is. */
static struct uarray *search_upwards(const struct arena *arena, struct uarray *below,
                                     size_t words) {
  while (!gap_fits(arena, below, words) && below != arena->highest) {
    below = above(arena, below);
  }
  return below;
}

static struct uarray *search_downwards(const struct arena *arena, struct uarray *below,
                                       size_t words) {
  while (!gap_fits(arena, below, words) && below != NULL) {
    below = below->below;
  }
  return below;
}

/*
 * Single events leave a piece for each source, and a search from either end would pass them all.
 * So among veiled uArrays it first goes on from where the last one ended.
 */
static struct uarray *search(const struct arena *arena, bool upwards, size_t words) {
  if (arena->has_veiled) {
    struct uarray *below =
        upwards ? search_upwards(arena, arena->last_low, words)
                : search_downwards(
                      arena, arena->last_high == NULL ? arena->highest : arena->last_high->below,
                      words);
    if (gap_fits(arena, below, words)) {
      return below;
    }
  }
  return upwards ? search_upwards(arena, NULL, words)
                 : search_downwards(arena, arena->highest, words);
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
    below = search(arena, may_grow, words);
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
  struct uarray **spare = spares(arena, arena->is_veiling);
  if (rows > arena->usage.size / sizeof(int64_t) / width ||
      (*spare == NULL && !add_descriptors(arena, spare)) || !admits(arena, rows * width)) {
    return NULL;
  }
  bool streaming = placement.kind == UARRAY_STREAMING;
  bool unhinted = streaming && !placement.parallel && placement.after == NULL;
  struct uarray placed = {.rows = (uint32_t)rows,
                          .width = (uint8_t)width,
                          .state = UARRAY_OPEN,
                          .is_veiled = arena->is_veiling};
  if (!place(arena, unhinted ? arena->last_unhinted : placement.after, streaming, words_in(&placed),
             &placed)) {
    return NULL;
  }
  struct uarray *array = *spare;
  *spare = array->link;
  *array = placed;
  array->above = above(arena, array->below);
  *(array->below == NULL ? &arena->lowest : &array->below->above) = array;
  *(array->above == NULL ? &arena->highest : &array->above->below) = array;
  if (unhinted) {
    arena->last_unhinted = array;
  }
  if (streaming) {
    arena->last_low = array->below;
  } else {
    arena->last_high = array;
  }
  hold(arena, array->is_veiled ? 0 : words_in(array));
  arena->usage.groups += !array->follows && !arena->has_veiled;
  arena->usage.most_groups = (uint32_t)higher(arena->usage.most_groups, arena->usage.groups);
  return array;
}

void arena_produce(struct arena *arena, struct uarray *array, size_t rows) {
  release(arena, array->is_veiled ? 0 : (array->rows - rows) * array->width);
  array->rows = (uint32_t)rows;
  array->state = UARRAY_PRODUCED;
}

void arena_retire(struct arena *arena, struct uarray *array) {
  if (array == NULL) {
    return;
  }
  /* One that was never produced belongs to a refused operation, which must leave nothing behind. */
  if (array->state == UARRAY_OPEN || arena->has_veiled) {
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
