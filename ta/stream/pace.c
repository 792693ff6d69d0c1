#include "pace.h"

/* Waiting rows take at most this fraction of the arena, and as much in each snapshot. */
#define WAITING_SHARE 8

/* A veiled copy of some rows of `first` and `second` taken together, or NULL if there is no room.
 */
static struct uarray *copy_range(struct arena *arena, size_t width, struct uarray *const parts[2],
                                 size_t from, size_t until) {
  struct uarray *copy = arena_open(arena, AS_STATE, until - from, width);
  if (copy == NULL) {
    return NULL;
  }
  size_t in_first = parts[0] == NULL ? 0 : parts[0]->rows;
  for (size_t row = from; row < until; row++) {
    copy_row(row_of(copy, row - from),
             row < in_first ? row_of(parts[0], row) : row_of(parts[1], row - in_first), width);
  }
  arena_produce(arena, copy, until - from);
  return copy;
}

/* False if rows are lost. None leave then, since a result that is too large has none. */
static bool take_turns(struct worker *worker, size_t most_waiting, struct uarray **leaving) {
  struct arena *arena = &worker->workspace.arena;
  size_t width = worker->manifest.nodes[WAITING_ROWS].state_width;
  struct uarray *const parts[2] = {worker->averages[WAITING_ROWS], worker->result.arrays[0]};
  if (!sort_rows(&worker->workspace, parts[1], parts[1]->rows,
                 (struct order){.keys = PACED_KEY_WORDS})) {
    return false;
  }
  size_t total = (parts[0] == NULL ? 0 : parts[0]->rows) + (size_t)parts[1]->rows;
  bool all_fit = total <= worker->manifest.paced_rows + most_waiting;
  size_t count = all_fit ? lower(total, worker->manifest.paced_rows) : 0;
  *leaving = copy_range(arena, width, parts, 0, count);
  /* Half the room is freed, so that under a lasting overload most ticks still have their rows. */
  struct uarray *waiting =
      copy_range(arena, width, parts, count, all_fit ? total : most_waiting / 2);
  if (*leaving == NULL || waiting == NULL) {
    arena_retire(arena, waiting);
    return false;
  }
  arena_retire(arena, parts[0]);
  worker->averages[WAITING_ROWS] = waiting;
  return all_fit;
}

void pace_result(struct worker *worker) {
  struct arena *arena = &worker->workspace.arena;
  struct result *result = &worker->result;
  size_t row_size = worker->manifest.nodes[WAITING_ROWS].state_width * sizeof(int64_t);
  size_t most_waiting = arena->usage.size / WAITING_SHARE / row_size;
  /* It never falls, since the host must not learn whether a tick had a fault and let nothing out.
   */
  uint32_t *bound = &worker->average_bounds[WAITING_ROWS];
  uint32_t told = result->bounds[0] > 0 ? result->bounds[0] : result->arrays[0]->rows;
  *bound = (uint32_t)higher(1, lower((uint64_t)*bound + told, most_waiting));

  struct uarray *leaving = NULL;
  arena_veil(arena, true);
  if (result->fault != WINDOW_TOO_LARGE && !take_turns(worker, most_waiting, &leaving)) {
    result->fault = WINDOW_TOO_LARGE;
  }
  arena_veil(arena, false);
  arena_retire(arena, result->arrays[0]);
  result->arrays[0] = leaving;
  result->bounds[0] = worker->manifest.paced_rows;
}
