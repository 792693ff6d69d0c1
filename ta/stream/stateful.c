/* The primitives that can keep rows from one window for the next. Those are sorted by key. */
#include "doubles.h"
#include "job.h"

/* The old state as it is read, and the new one as it is written. */
struct renewal {
  struct uarray *old;
  size_t old_rows;
  size_t taken;
  struct uarray *fresh;
  size_t count;
};

static struct renewal renewal_of(const struct job *job) {
  struct uarray *old = job->step->state_width == 0 ? NULL : *job->task->state;
  return (struct renewal){.old = old, .old_rows = old == NULL ? 0 : old->rows};
}

/* Each row of the input may add one. */
static bool open_state(struct job *job, struct renewal *state) {
  state->fresh = arena_open(&job->workspace->arena, AS_STATE, state->old_rows + job->left->rows,
                            job->step->state_width);
  return state->fresh != NULL;
}

/* How the next old row's key compares with this row's. Above 0 if none is left. */
static int compare_old(const struct job *job, const struct renewal *state, const int64_t *row) {
  if (state->taken == state->old_rows) {
    return 1;
  }
  return compare_rows(row_of(state->old, state->taken), row, (struct order){job->step->group, 0});
}

static int64_t *keep(struct renewal *state, const int64_t *row, size_t words) {
  int64_t *kept = row_of(state->fresh, state->count++);
  copy_row(kept, row, words);
  return kept;
}

static int64_t *keep_old(struct renewal *state) {
  return keep(state, row_of(state->old, state->taken++), state->fresh->width);
}

static enum window_status replace_state(struct job *job, struct renewal *state) {
  while (state->taken < state->old_rows) {
    keep_old(state);
  }
  arena_produce(&job->workspace->arena, state->fresh, state->count);
  arena_retire(&job->workspace->arena, state->old);
  *job->task->state = state->fresh;
  return WINDOW_COMPLETE;
}

static int64_t smooth(const struct node *step, int64_t average, int64_t value) {
  uint32_t rest = step->denominator - step->numerator;
  if (step->is_of_doubles) {
    double mean = ((double)step->numerator / step->denominator * double_of(value)) +
                  ((double)rest / step->denominator * double_of(average));
    return __builtin_isfinite(mean) ? word_of(mean) : NO_AVERAGE;
  }
  wide_int weighted = ((wide_int)step->numerator * value) + ((wide_int)rest * average);
  return (int64_t)divide_rounding(weighted, step->denominator);
}

/* The state's rows are a key and its average. */
enum window_status moving_average(struct job *job) {
  const struct uarray *input = job->left;
  uint8_t keys = job->step->group;
  struct renewal state = renewal_of(job);
  if (!open_output(job, input->rows) || !open_state(job, &state)) {
    return WINDOW_TOO_LARGE;
  }
  for (size_t i = 0; i < input->rows; i++) {
    const int64_t *row = row_of(input, i);
    while (compare_old(job, &state, row) <= 0) {
      keep_old(&state);
    }
    int64_t value = row[job->step->word];
    if (state.count > 0 && same_words(row_of(state.fresh, state.count - 1), row, keys)) {
      int64_t average = row_of(state.fresh, state.count - 1)[keys];
      value = average == NO_AVERAGE ? value : smooth(job->step, average, value);
    } else {
      keep(&state, row, keys);
    }
    row_of(state.fresh, state.count - 1)[keys] = value;
    note_fault(&job->fault, overflow_if(value == NO_AVERAGE));
    int64_t *out = next_row(job);
    copy_row(out, row, input->width);
    out[input->width] = value;
  }
  return replace_state(job, &state);
}

/* The rows of one key: `held` of the old state from `first_held` on, and then the input's. */
struct history {
  const struct uarray *old;
  size_t first_held;
  size_t held;
  size_t start;
};

static const int64_t *values_at(const struct job *job, struct history history, size_t place) {
  if (place < history.held) {
    return row_of(history.old, history.first_held + place) + job->step->group;
  }
  return row_of(job->left, history.start + place - history.held) + job->step->word;
}

static void lag_group(struct job *job, struct history history, size_t rows) {
  size_t width = job->left->width;
  size_t offset = job->step->limit;
  for (size_t i = 0; i < rows; i++) {
    size_t place = history.held + i;
    const int64_t *values = place < offset ? NULL : values_at(job, history, place - offset);
    int64_t *out = next_row(job);
    copy_row(out, row_of(job->left, history.start + i), width);
    for (size_t word = 0; word < width - job->step->word; word++) {
      out[width + word] = values == NULL ? 0 : values[word];
    }
    out[job->step->width - 1] = values == NULL;
  }
}

/* The state has the key and the values of each key's last rows, oldest first. */
enum window_status lag(struct job *job) {
  const struct node *step = job->step;
  const struct uarray *input = job->left;
  bool remembers = step->state_width > 0;
  struct renewal state = renewal_of(job);
  if (!open_output(job, input->rows) || (remembers && !open_state(job, &state))) {
    return WINDOW_TOO_LARGE;
  }
  for (size_t start = 0, end = 0; start < input->rows; start = end) {
    end = group_end(input, start, step->group);
    const int64_t *key = row_of(input, start);
    while (remembers && compare_old(job, &state, key) < 0) {
      keep_old(&state);
    }
    struct history history = {.old = state.old, .first_held = state.taken, .start = start};
    for (; compare_old(job, &state, key) == 0; state.taken++) {
      history.held++;
    }
    lag_group(job, history, end - start);
    size_t all = history.held + end - start;
    for (size_t place = minus_or_zero(all, step->limit); remembers && place < all; place++) {
      copy_row(keep(&state, key, step->group) + step->group, values_at(job, history, place),
               (size_t)input->width - step->word);
    }
  }
  return remembers ? replace_state(job, &state) : WINDOW_COMPLETE;
}

static bool is_beyond(int64_t later, int64_t earlier, uint64_t span) {
  return (wide_int)later - earlier > (wide_int)span;
}

/* No event of a later window can join a session whose last is more than the gap before its end. */
static bool has_ended(const struct job *job, const int64_t *session) {
  const struct node *step = job->step;
  int64_t now = job->task->window_end;
  return is_beyond(now, session[step->group + 1], step->gap) ||
         (step->longest > 0 &&
          is_beyond(now - (now % (int64_t)step->longest), session[step->group], step->longest));
}

/* The state has each key's open session. Only those that were open before can leave. */
enum window_status sessions(struct job *job) {
  const struct node *step = job->step;
  const struct uarray *input = job->left;
  struct renewal state = renewal_of(job);
  if (!open_output(job, state.old_rows) || !open_state(job, &state)) {
    return WINDOW_TOO_LARGE;
  }
  size_t next = 0;
  while (state.taken < state.old_rows) {
    while (next < input->rows && compare_old(job, &state, row_of(input, next)) > 0) {
      keep(&state, row_of(input, next++), step->width);
    }
    bool has_more = next < input->rows && compare_old(job, &state, row_of(input, next)) == 0;
    int64_t *session = keep_old(&state);
    bool goes_on = has_more && !is_beyond(row_of(input, next)[step->group],
                                          session[step->group + 1], step->gap);
    if (goes_on) {
      add_to_group(job, session, row_of(input, next++));
    }
    if ((has_more && !goes_on) || has_ended(job, session)) {
      copy_row(next_row(job), session, step->width);
      state.count--;
    }
  }
  while (next < input->rows) {
    keep(&state, row_of(input, next++), step->width);
  }
  return replace_state(job, &state);
}
