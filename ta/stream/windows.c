#include "windows.h"

struct window *windows_find(struct windows *windows, uint64_t number) {
  for (size_t i = 0; i < windows->count; i++) {
    if (windows->open[i].number == number) {
      return &windows->open[i];
    }
  }
  return NULL;
}

/* The next window can always be opened, or a source far ahead could keep it from ever closing. */
bool windows_can_open(struct windows *windows, uint64_t number) {
  uint64_t next = windows->sources->next;
  size_t kept_for_next = number != next && windows_find(windows, next) == NULL ? 1 : 0;
  return windows->count + kept_for_next < STREAM_MAX_OPEN_WINDOWS ||
         windows_find(windows, number) != NULL;
}

struct window *windows_open(struct windows *windows, uint64_t number) {
  struct window *window = windows_find(windows, number);
  if (window == NULL) {
    window = &windows->open[windows->count++];
    *window = (struct window){.number = number};
  }
  return window;
}

static struct uarray *unlink_piece(struct uarray **link) {
  struct uarray *piece = *link;
  *link = piece->link;
  piece->tag = 0;
  return piece;
}

bool window_is_veiled(const struct window *window) {
  uint32_t any = 0;
  for (size_t i = 0; i < WINDOW_BOUNDS; i++) {
    any |= window->bounds[i];
  }
  return any != 0;
}

uint32_t window_bound(const struct window *window, size_t place) {
  return window->bounds[place % WINDOW_BOUNDS];
}

void window_add_bound(struct window *window, size_t place, uint32_t rows) {
  window->bounds[place % WINDOW_BOUNDS] =
      (uint32_t)lower((uint64_t)window_bound(window, place) + rows, UINT32_MAX);
}

static struct uarray **pieces_of(const struct windows *windows, struct window *window) {
  return windows->workspace->arena.is_veiling ? &window->veiled : &window->pieces;
}

static void link_piece(struct uarray **link, struct uarray *piece, uint8_t fold, uint32_t owner) {
  piece->node = fold;
  piece->owner = owner;
  piece->link = *link;
  *link = piece;
}

void windows_push(struct window *window, struct uarray *piece, uint8_t fold, uint32_t owner) {
  link_piece(piece->is_veiled ? &window->veiled : &window->pieces, piece, fold, owner);
}

/* The link to the newest such piece. It holds NULL if there is none. */
static struct uarray **find_piece(struct uarray **link, uint8_t fold, uint32_t owner) {
  while (*link != NULL && ((*link)->node != fold || (*link)->owner != owner)) {
    link = &(*link)->link;
  }
  return link;
}

void windows_clear_veiled(struct windows *windows, struct window *window) {
  while (window->veiled != NULL) {
    arena_retire(&windows->workspace->arena, unlink_piece(&window->veiled));
  }
}

void windows_clear(struct windows *windows, struct window *window) {
  windows_clear_veiled(windows, window);
  TEE_MemFill(window->bounds, 0, sizeof(window->bounds));
  while (window->pieces != NULL) {
    arena_retire(&windows->workspace->arena, unlink_piece(&window->pieces));
  }
}

void windows_remove(struct windows *windows, struct window *window) {
  windows_clear(windows, window);
  *window = windows->open[--windows->count];
}

uint64_t windows_lowest(const struct windows *windows) {
  uint64_t lowest = STREAM_END;
  for (size_t i = 0; i < windows->count; i++) {
    lowest = lower(lowest, windows->open[i].number);
  }
  return lowest;
}

/* On success `*piece` holds both, and the other has left its list. */
static enum window_status absorb(struct windows *windows, uint8_t fold, struct uarray **piece,
                                 struct uarray **other) {
  struct uarray *both = NULL;
  enum window_status status = primitive_combine(
      windows->workspace, &windows->sources->manifest->nodes[fold], *other, *piece, &both);
  if (status == WINDOW_COMPLETE) {
    arena_retire(&windows->workspace->arena, unlink_piece(other));
    arena_retire(&windows->workspace->arena, *piece);
    *piece = both;
  }
  return status;
}

/* Whether a source's rows may yet have to be taken out of a window. */
static bool keeps_sources_apart(const struct manifest *manifest) {
  return manifest_quorum(manifest) > 0 && manifest->paced_rows == 0;
}

static bool can_share(struct windows *windows, uint32_t id, uint64_t window) {
  if (id == SHARED || !keeps_sources_apart(windows->sources->manifest)) {
    return true;
  }
  const struct source *source = sources_find(windows->sources, id);
  return source != NULL && source_is_final(windows->sources, source, window);
}

static bool concatenates(const struct windows *windows, uint8_t fold) {
  return windows->sources->manifest->nodes[fold].primitive == PRIMITIVE_CONCAT;
}

static uint32_t owner_for(struct windows *windows, uint32_t source, uint64_t window) {
  return can_share(windows, source, window) ? SHARED : source;
}

/* No two open windows have the same, since the next one only rises. 0 for one too far ahead. */
static uint16_t tag_of(const struct windows *windows, uint64_t number) {
  return number - windows->sources->next < UINT16_MAX ? (uint16_t)((number % UINT16_MAX) + 1) : 0;
}

/* Single events leave a piece for each source, and a search would pass half of them each time. */
static struct uarray *find_veiled(struct windows *windows, struct window *window, uint8_t fold,
                                  uint32_t owner) {
  const struct arena *arena = &windows->workspace->arena;
  const struct manifest *manifest = windows->sources->manifest;
  size_t key = ((size_t)owner * manifest->fold_count) + manifest->nodes[fold].place;
  uint16_t *guess = &windows->last_found[key % COUNT_OF(windows->last_found)];
  uint16_t tag = tag_of(windows, window->number);
  struct uarray *piece = arena_veiled_at(arena, *guess);
  if (piece == NULL || tag == 0 || piece->tag != tag || piece->node != fold ||
      piece->owner != owner) {
    piece = *find_piece(&window->veiled, fold, owner);
  }
  if (piece != NULL) {
    piece->tag = tag;
    *guess = (uint16_t)arena_number_of(arena, piece);
  }
  return piece;
}

struct uarray *windows_accumulator(struct windows *windows, uint64_t number, uint8_t fold,
                                   uint32_t source) {
  struct window *window = windows_find(windows, number);
  if (window == NULL) {
    return NULL;
  }
  uint32_t owner = owner_for(windows, source, number);
  return windows->workspace->arena.is_veiling ? find_veiled(windows, window, fold, owner)
                                              : *find_piece(&window->pieces, fold, owner);
}

void windows_add(struct windows *windows, struct window *window, uint8_t fold, uint32_t source,
                 struct uarray *piece) {
  uint32_t owner = owner_for(windows, source, window->number);
  if (piece->rows == 0) {
    arena_retire(&windows->workspace->arena, piece);
  } else {
    struct uarray **other =
        concatenates(windows, fold) ? NULL : find_piece(pieces_of(windows, window), fold, owner);
    if (other != NULL && *other != NULL) {
      /* If this fails, both pieces stay, and the close tries again. */
      (void)absorb(windows, fold, &piece, other);
    }
    windows_push(window, piece, fold, owner);
  }
  /* A piece that may be left out could not take its carries with it. */
  uint64_t carries = take_carries(windows->workspace);
  window->carries += owner == SHARED ? carries : 0;
  note_fault(&window->fault, overflow_if(owner != SHARED && carries != 0));
}

/*
 * Merging each source's one row as it comes would take time by the square of their number. The next
 * window is about to close, and can afford a descriptor for each until then.
 */
static bool waits_for_the_close(const struct windows *windows, const struct window *window,
                                uint8_t fold) {
  const struct node *step = &windows->sources->manifest->nodes[fold];
  bool has_one_row = step->group > 0 && step->shape.groups_by_source && step->limit <= 1;
  return concatenates(windows, fold) || (has_one_row && window->number == windows->sources->next);
}

static void share(struct windows *windows, struct window *window, uint32_t source) {
  const struct manifest *manifest = windows->sources->manifest;
  for (size_t i = 0; i < manifest->fold_count; i++) {
    uint8_t fold = manifest->folds[i];
    if (waits_for_the_close(windows, window, fold)) {
      continue;
    }
    struct uarray **own = find_piece(pieces_of(windows, window), fold, source);
    if (*own != NULL) {
      windows_add(windows, window, fold, SHARED, unlink_piece(own));
    }
  }
}

void windows_share_final(struct windows *windows, const struct source *source, uint64_t from) {
  const struct manifest *manifest = windows->sources->manifest;
  for (size_t i = 0; keeps_sources_apart(manifest) && i < windows->count; i++) {
    struct window *window = &windows->open[i];
    if (window->number < from || !source_is_final(windows->sources, source, window->number)) {
      continue;
    }
    share(windows, window, source->id);
    if (window_is_veiled(window)) {
      arena_veil(&windows->workspace->arena, true);
      share(windows, window, source->id);
      arena_veil(&windows->workspace->arena, false);
    }
  }
}

/* Leaves only shared pieces of the fold, and returns their rows. */
static uint64_t drop_left_out(struct windows *windows, struct window *window, uint8_t fold) {
  uint64_t rows = 0;
  for (struct uarray **link = pieces_of(windows, window); *link != NULL;) {
    struct uarray *piece = *link;
    if (piece->node == fold && piece->owner != SHARED) {
      const struct source *source = sources_find(windows->sources, piece->owner);
      if (source == NULL || !source_is_included(windows->sources, source, window->number)) {
        arena_retire(&windows->workspace->arena, unlink_piece(link));
        continue;
      }
      piece->owner = SHARED;
    }
    rows += piece->node == fold ? piece->rows : 0;
    link = &piece->link;
  }
  return rows;
}

/* The list is newest first, so filling from the end keeps the order of arrival. */
static enum window_status concatenate(struct windows *windows, struct window *window, uint8_t fold,
                                      uint64_t count, struct uarray **rows) {
  struct arena *arena = &windows->workspace->arena;
  *rows = arena_open(arena, AS_STATE, count, windows->sources->manifest->nodes[fold].width);
  if (*rows == NULL) {
    return WINDOW_TOO_LARGE;
  }
  arena_produce(arena, *rows, count);
  for (struct uarray **link = find_piece(pieces_of(windows, window), fold, SHARED); *link != NULL;
       link = find_piece(link, fold, SHARED)) {
    count -= (*link)->rows;
    copy_words(row_of(*rows, count), (*link)->words, words_in(*link));
    arena_retire(arena, unlink_piece(link));
  }
  return WINDOW_COMPLETE;
}

/* One by one, a piece from each source would take time by the square of their number. */
static enum window_status merge_in_pairs(struct windows *windows, struct uarray **link,
                                         uint8_t fold) {
  enum window_status status = WINDOW_COMPLETE;
  while (*link != NULL && status == WINDOW_COMPLETE) {
    struct uarray *piece = unlink_piece(link);
    struct uarray **other = find_piece(link, fold, SHARED);
    status = *other == NULL ? WINDOW_COMPLETE : absorb(windows, fold, &piece, other);
    link_piece(link, piece, fold, SHARED);
    link = find_piece(&piece->link, fold, SHARED);
  }
  return status;
}

enum window_status windows_gather(struct windows *windows, struct window *window, uint8_t fold,
                                  struct uarray **rows) {
  uint64_t count = drop_left_out(windows, window, fold);
  struct uarray **link = find_piece(pieces_of(windows, window), fold, SHARED);
  if (*link == NULL || (concatenates(windows, fold) && (*link)->rows != count)) {
    return concatenate(windows, window, fold, count, rows);
  }
  while (*find_piece(&(*link)->link, fold, SHARED) != NULL) {
    enum window_status status = merge_in_pairs(windows, link, fold);
    if (status != WINDOW_COMPLETE) {
      *rows = NULL;
      return status;
    }
  }
  *rows = unlink_piece(link);
  return WINDOW_COMPLETE;
}
