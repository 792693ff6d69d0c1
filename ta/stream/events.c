#include "events.h"

#include "loaders.h"

/* Drops the timed rows that are bad, and gives the range and the late count of the others. */
static size_t sift(struct uarray *array, uint64_t late_until, uint64_t future,
                   struct events *events) {
  size_t kept = 0;
  events->times = (struct range){INT64_MAX, INT64_MIN};
  for (size_t i = 0; i < array->rows; i++) {
    int64_t time = row_of(array, i)[0];
    events->outside += time == NO_TIME;
    if ((uint64_t)time < future) {
      copy_row(row_of(array, kept++), row_of(array, i), array->width);
      events->late += (uint64_t)time < late_until;
      events->times.min = time < events->times.min ? time : events->times.min;
      events->times.max = time > events->times.max ? time : events->times.max;
    }
  }
  events->future = array->rows - (uint32_t)kept - events->outside;
  return kept;
}

/* The end of the last window that the watermark has passed, or 0. */
static uint64_t end_of_passed(const struct manifest *manifest, uint64_t watermark) {
  uint64_t passed = windows_passed(manifest, watermark);
  return passed == 0 ? 0 : window_end(manifest, passed - 1);
}

static bool share_all_windows(const struct manifest *manifest, uint64_t a, uint64_t b) {
  return windows_before(manifest, a + 1) == windows_before(manifest, b + 1) &&
         windows_passed(manifest, a) == windows_passed(manifest, b);
}

static bool survey_batch(struct workspace *workspace, const struct manifest *manifest,
                         uint8_t stream, const struct batch *batch, struct survey *survey,
                         struct events *events) {
  if (batch->form == BATCH_COLUMNS) {
    events->unusable = !columns_survey(workspace, manifest, stream, batch, survey);
  } else if (batch->form == BATCH_JSON) {
    events->is_rejected = !json_survey(manifest, stream, batch, survey);
  }
  return !events->unusable && !events->is_rejected && survey->count > 0;
}

bool events_load(struct workspace *workspace, const struct manifest *manifest, uint8_t stream,
                 const struct batch *batch, uint64_t watermark, struct placement placement,
                 struct events *events) {
  *events = (struct events){.times = {INT64_MAX, INT64_MIN}};
  struct survey survey = {0};
  if (!survey_batch(workspace, manifest, stream, batch, &survey, events)) {
    return true;
  }
  uint64_t late_until = manifest->paced_rows > 0 ? 0 : end_of_passed(manifest, watermark);
  bool needs_sifting = survey.is_irregular || (uint64_t)survey.times.min < late_until ||
                       (uint64_t)survey.times.max >= batch->future;
  bool has_times = needs_sifting || !share_all_windows(manifest, (uint64_t)survey.times.min,
                                                       (uint64_t)survey.times.max);
  struct arena *arena = &workspace->arena;
  struct uarray *array =
      arena_open(arena, placement, survey.count, (size_t)has_times + manifest->nodes[stream].width);
  if (array == NULL) {
    return false;
  }
  if (batch->form == BATCH_JSON) {
    json_load(manifest, stream, batch, &survey, array);
  } else if (!columns_load(workspace, manifest, stream, batch, array)) {
    events->unusable = true;
    arena_retire(arena, array);
    return true;
  }
  events->times = survey.times;
  size_t kept = needs_sifting ? sift(array, late_until, batch->future, events) : survey.count;
  events->share_windows = kept > 0 && share_all_windows(manifest, (uint64_t)events->times.min,
                                                        (uint64_t)events->times.max);
  if (kept == 0 ||
      (!events->share_windows && !sort_rows(workspace, array, kept, (struct order){.keys = 1}))) {
    arena_retire(arena, array);
    return kept == 0;
  }
  arena_produce(arena, array, kept);
  events->array = array;
  return true;
}

struct window_range events_shared_windows(const struct manifest *manifest,
                                          const struct events *events) {
  uint64_t time = (uint64_t)events->times.min;
  return (struct window_range){windows_passed(manifest, time), windows_before(manifest, time + 1)};
}

static size_t rows_before(const struct uarray *events, uint64_t time) {
  size_t low = 0;
  for (size_t high = events->rows; low < high;) {
    size_t middle = (low + high) / 2;
    if ((uint64_t)row_of(events, middle)[0] < time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

uint64_t events_next_window(const struct manifest *manifest, const struct uarray *events,
                            uint64_t window) {
  size_t row = rows_before(events, window_start(manifest, window));
  if (row == events->rows) {
    return STREAM_END;
  }
  return higher(window, windows_passed(manifest, (uint64_t)row_of(events, row)[0]));
}

size_t events_smallest_pane(const struct manifest *manifest, const struct uarray *events) {
  size_t smallest = events->rows;
  for (size_t row = 0, end = 0; row < events->rows; row = end) {
    uint64_t time = (uint64_t)row_of(events, row)[0];
    uint64_t next_start = window_start(manifest, windows_before(manifest, time + 1));
    uint64_t next_end = window_end(manifest, windows_passed(manifest, time));
    end = rows_before(events, lower(next_start, next_end));
    smallest = lower(smallest, end - row);
  }
  return smallest;
}

struct uarray *events_cut(struct arena *arena, const struct manifest *manifest, uint8_t stream,
                          const struct uarray *events, bool share_windows, uint64_t window,
                          struct placement placement) {
  size_t first = share_windows ? 0 : rows_before(events, window_start(manifest, window));
  size_t count =
      share_windows ? events->rows : rows_before(events, window_end(manifest, window)) - first;
  size_t width = manifest->nodes[stream].width;
  struct uarray *segment = arena_open(arena, placement, count, width);
  if (segment != NULL) {
    const int64_t *from = row_of(events, first) + (events->width - width);
    int64_t *to = segment->words;
    for (size_t i = 0; i < count; i++) {
      copy_row(to + (i * width), from + (i * events->width), width);
    }
    arena_produce(arena, segment, count);
  }
  return segment;
}
