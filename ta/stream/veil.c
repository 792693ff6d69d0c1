#include "veil.h"

#include "bounds.h"

/* A merge holds its inputs and its output. The rest is for descriptors and a segment's steps. */
#define WORKING_FACTOR 3
#define WORKING_BYTES 0x2000
#define RESERVED_SHARE 16

uint32_t veil_bound(const struct worker *worker, uint64_t rows, size_t width) {
  return (uint32_t)higher(
      1, lower(rows, worker->workspace.arena.usage.size / sizeof(int64_t) / width));
}

enum window_status *veil_fault(struct worker *worker, uint64_t window) {
  return window < worker->sources.next ? &worker->result.fault
                                       : &windows_open(&worker->windows, window)->fault;
}

static bool drop_if_veiled(struct worker *worker, struct uarray **array) {
  bool is_veiled = *array != NULL && (*array)->is_veiled;
  if (is_veiled) {
    arena_retire(&worker->workspace.arena, *array);
    *array = NULL;
  }
  return is_veiled;
}

void veil_lose(struct worker *worker, uint64_t window) {
  *veil_fault(worker, window) = WINDOW_TOO_LARGE;
  if (window >= worker->sources.next) {
    windows_clear_veiled(&worker->windows, windows_find(&worker->windows, window));
  }
  for (size_t i = 0; i < COUNT_OF(worker->references.slots); i++) {
    if (worker->references.slots[i].window == window) {
      (void)drop_if_veiled(worker, &worker->references.slots[i].array);
    }
  }
}

bool veil_lose_heaviest(struct worker *worker) {
  const struct window *heaviest = NULL;
  size_t most = 0;
  for (size_t i = 0; i < worker->windows.count; i++) {
    const struct window *window = &worker->windows.open[i];
    size_t bytes = 0;
    for (const struct uarray *piece = window->veiled; piece != NULL; piece = piece->link) {
      bytes += sizeof(*piece) + (words_in(piece) * sizeof(int64_t));
    }
    heaviest = bytes > most ? window : heaviest;
    most = higher(most, bytes);
  }
  if (heaviest != NULL) {
    veil_lose(worker, heaviest->number);
  }
  return heaviest != NULL;
}

bool veil_give_way(void *context) {
  struct worker *worker = context;
  if (veil_lose_heaviest(worker)) {
    return true;
  }
  for (size_t i = 0; i < COUNT_OF(worker->references.slots); i++) {
    const struct reference *slot = &worker->references.slots[i];
    if (slot->array != NULL && slot->array->is_veiled) {
      veil_lose(worker, slot->window);
      return true;
    }
  }
  bool has_dropped = false;
  for (size_t i = 0; i < worker->result.array_count; i++) {
    has_dropped |= drop_if_veiled(worker, &worker->result.arrays[i]);
  }
  for (size_t i = 0; !has_dropped && i < STREAM_MAX_NODES; i++) {
    has_dropped = drop_if_veiled(worker, &worker->averages[i]);
    worker->has_lost_averages |= has_dropped;
  }
  if (has_dropped) {
    worker->result.fault = WINDOW_TOO_LARGE;
  }
  return has_dropped;
}

uint64_t veil_rows(const struct worker *worker, const struct window *window, size_t place) {
  const struct manifest *manifest = &worker->manifest;
  return bound_of_pieces(manifest, &manifest->nodes[manifest->folds[place]],
                         window_bound(window, place), worker->sources.next_id);
}

uint32_t veil_account(struct worker *worker) {
  const struct manifest *manifest = &worker->manifest;
  struct arena *arena = &worker->workspace.arena;
  uint64_t bytes = 0;
  for (size_t i = 0; arena->has_veiled && i < worker->windows.count; i++) {
    for (size_t place = 0; place < manifest->fold_count; place++) {
      bytes += veil_rows(worker, &worker->windows.open[i], place) *
               manifest->nodes[manifest->folds[place]].width * sizeof(int64_t);
    }
  }
  /* A snapshot has fitted before, whatever was set aside then. */
  arena->reserved =
      bytes == 0 || worker->transfer.stage == TRANSFER_LOADING
          ? 0
          : lower((WORKING_FACTOR * bytes) + WORKING_BYTES, arena->usage.size / RESERVED_SHARE);
  /* A bound is often far too high, and must not bring the control plane to a halt. */
  uint32_t unheld = arena->usage.size - arena->usage.held;
  return unheld - (uint32_t)lower(bytes, unheld - (unheld / 4));
}
