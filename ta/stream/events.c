#include "events.h"

#define BATCH_MAX_SIZE 262144
#define BATCH_MAX_COLUMNS 64
#define TEXT_MAX_WIDTH 64
#define NEWEST_VERSION 2
#define FLAG_STOPS 1U
#define FLAG_FOLLOWS 2U
#define NO_TIME (-1) /* As a u64 it is after every time. */

/* One column as a batch carries it. */
struct values {
  struct bytes name;
  uint8_t type;
  uint8_t scale;
  uint8_t width;
  uint64_t base;
  const uint8_t *data;
};

bool batch_parse(const struct envelope *envelope, struct bytes payload, struct batch *batch) {
  uint8_t version = 0;
  struct reader reader = reader_of_versions(payload, 'B', NEWEST_VERSION, &version);
  batch->run = read_bytes(&reader, RUN_SIZE).data;
  batch->sequence = read_u64(&reader);
  batch->watermark = read_u64(&reader);
  uint64_t horizon = read_u64(&reader);
  /* A batch that is sent twice has two envelopes, and its own time makes both mean the same. */
  uint64_t made_at = lower(envelope->sent_at, version >= 2 ? read_u64(&reader) : UINT64_MAX);
  batch->lateness = version >= 2 ? read_u64(&reader) : UINT64_MAX;
  uint8_t flags = version >= 2 ? read_u8(&reader) : 0;
  batch->stops = (flags & FLAG_STOPS) != 0;
  batch->previous_run = (flags & FLAG_FOLLOWS) != 0 ? read_bytes(&reader, RUN_SIZE).data : NULL;
  batch->previous_sequence = (flags & FLAG_FOLLOWS) != 0 ? read_u64(&reader) : 0;
  batch->future = lower(made_at + STREAM_MAX_LEAD + 1, STREAM_END);
  batch->horizon = lower(horizon, batch->future);
  batch->origin = envelope->origin;
  batch->rest = read_rest(&reader);
  return reader_finish(&reader) && reader.input.size <= BATCH_MAX_SIZE &&
         flags <= (FLAG_STOPS | FLAG_FOLLOWS) && batch->sequence >= 1 &&
         batch->sequence < STREAM_END && batch->watermark <= STREAM_END && horizon <= STREAM_END;
}

uint64_t batch_watermark(const struct manifest *manifest, uint8_t stream, const struct batch *batch,
                         const struct events *events) {
  uint64_t lateness = manifest->streams[stream].lateness;
  if (batch->watermark == STREAM_END) {
    /* An end speaks only for the windows that had begun, so it cannot hide a later run's. */
    return lower(batch->future + manifest->size - (batch->future < STREAM_END), STREAM_END);
  }
  if (batch->watermark >= batch->future) {
    return events->array == NULL ? 0 : minus_or_zero((uint64_t)events->times.max, lateness);
  }
  return minus_or_zero(batch->watermark, minus_or_zero(lateness, batch->lateness));
}

static struct values read_values(struct reader *reader, size_t count) {
  struct values values = {.name = read_bytes8(reader)};
  values.type = read_u8(reader);
  values.scale = read_u8(reader);
  values.width = read_u8(reader);
  values.base = read_u64(reader);
  values.data = read_bytes(reader, count * values.width).data;
  reader_require(reader, values.type >= TYPE_INT && values.type <= TYPE_VARCHAR);
  reader_require(reader, values.type == TYPE_DECIMAL || values.scale == 0);
  if (values.type == TYPE_VARCHAR) {
    reader_require(reader, values.width >= 1 && values.width <= TEXT_MAX_WIDTH && values.base == 0);
  } else {
    reader_require(reader, values.width == 4 || (values.width == 8 && values.base == 0));
  }
  return values;
}

/* Checks the whole layout, and counts the columns with the wanted name. */
static bool scan_columns(const struct batch *batch, struct column wanted, struct values *found,
                         size_t *matches) {
  struct reader reader = reader_of(batch->rest);
  size_t count = read_u16(&reader);
  size_t columns = read_u8(&reader);
  reader_require(&reader, columns <= BATCH_MAX_COLUMNS);
  for (size_t i = 0; i < columns; i++) {
    struct values values = read_values(&reader, count);
    if (bytes_equal(values.name, wanted.name)) {
      *found = values;
      (*matches)++;
    }
  }
  return reader_finish(&reader);
}

static bool find_column(const struct batch *batch, struct column wanted, struct values *found) {
  size_t matches = 0;
  return scan_columns(batch, wanted, found, &matches) && matches == 1 &&
         found->type == wanted.type &&
         (wanted.type != TYPE_DECIMAL || found->scale == wanted.parameter);
}

/* Exact unless the values wrap, and then both ends are far outside any type but BIGINT. */
static struct range range_of(struct workspace *workspace, const struct values *values,
                             size_t rows) {
  struct range range = {INT64_MAX, INT64_MIN};
  int64_t *block = workspace->blocks[0];
  if (values->width == sizeof(uint32_t)) {
    struct offset_range offsets = {UINT32_MAX, 0};
    workspace->kernels->cover_offsets(&offsets, values->data, rows);
    /* If the values wrap past INT64_MAX, the higher offset gives the lower end, a negative one. */
    block[0] = (int64_t)(values->base + offsets.min);
    block[1] = (int64_t)(values->base + offsets.max);
    workspace->kernels->cover(&range, block, 2);
    return range;
  }
  for (size_t start = 0; start < rows; start += BLOCK_ROWS) {
    size_t count = lower(BLOCK_ROWS, rows - start);
    TEE_MemMove(block, values->data + (start * sizeof(int64_t)), count * sizeof(int64_t));
    workspace->kernels->cover(&range, block, count);
  }
  return range;
}

static void load_numbers(const struct kernels *kernels, struct values values, struct uarray *array,
                         size_t word) {
  int64_t *column = array->words + word;
  size_t width = array->width;
  size_t rows = array->rows;
  if (values.width == sizeof(int64_t)) {
    for (size_t i = 0; i < rows; i++) {
      __builtin_memcpy(column + (i * width), values.data + (i * sizeof(int64_t)), sizeof(int64_t));
    }
  } else if (width == 1) {
    kernels->widen(column, values.data, values.base, rows);
  } else {
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; i++) {
      uint32_t offset = 0;
      __builtin_memcpy(&offset, values.data + (i * sizeof(offset)), sizeof(offset));
      column[i * width] = (int64_t)(values.base + offset);
    }
  }
}

/* False if a text is longer than the column allows. */
static bool load_texts(const struct values *values, struct column column, struct uarray *array,
                       size_t word) {
  size_t size = lower(values->width, column.parameter);
  uint64_t padded[TEXT_MAX_WIDTH / sizeof(uint64_t)] = {0};
  unsigned excess = 0;
  for (size_t row = 0; row < array->rows; row++) {
    const uint8_t *text = values->data + (row * values->width);
    TEE_MemMove(padded, text, size);
    for (size_t i = 0; i < column_words(column); i++) {
      row_of(array, row)[word + i] = (int64_t)(__builtin_bswap64(padded[i]) ^ SIGN_BIT);
    }
    for (size_t i = size; i < values->width; i++) {
      excess |= text[i];
    }
  }
  return excess == 0;
}

static void load_origin(struct bytes origin, struct uarray *array, size_t word) {
  uint64_t padded[NAME_MAX_SIZE / sizeof(uint64_t)] = {0};
  TEE_MemMove(padded, origin.data, origin.size);
  for (size_t row = 0; row < array->rows; row++) {
    for (size_t i = 0; i < COUNT_OF(padded); i++) {
      row_of(array, row)[word + i] = (int64_t)(__builtin_bswap64(padded[i]) ^ SIGN_BIT);
    }
  }
}

/* Fills each row from `word` to its end. */
static bool load_columns(struct workspace *workspace, const struct stream *stream,
                         const struct batch *batch, struct uarray *array, size_t word) {
  struct reader columns = reader_of(stream->columns);
  while (word < array->width) {
    struct values values = {0};
    struct column column = read_column(&columns);
    if (column.type != TYPE_SOURCE && !find_column(batch, column, &values)) {
      return false;
    }
    if (column.type == TYPE_SOURCE) {
      load_origin(batch->origin, array, word);
    } else if (column.type != TYPE_VARCHAR) {
      load_numbers(workspace->kernels, values, array, word);
    } else if (!load_texts(&values, column, array, word)) {
      return false;
    }
    word += column_words(column);
  }
  return true;
}

/* The values that a column's type holds. */
static struct range range_of_type(struct column column) {
  if (column.type == TYPE_INT) {
    return (struct range){INT32_MIN, INT32_MAX};
  }
  int64_t limit = 1;
  for (size_t i = 0; i < column.digits; i++) {
    limit *= 10;
  }
  return (struct range){1 - limit, limit - 1};
}

static bool has_range(struct column column) {
  return column.type == TYPE_INT || column.type == TYPE_DECIMAL;
}

static bool has_outsiders(struct workspace *workspace, const struct stream *stream,
                          const struct batch *batch, size_t rows) {
  bool found = false;
  for (struct reader columns = reader_of(stream->columns); !reader_finish(&columns);) {
    struct values values = {0};
    struct column column = read_column(&columns);
    if (has_range(column) && find_column(batch, column, &values)) {
      struct range allowed = range_of_type(column);
      struct range range = range_of(workspace, &values, rows);
      found |= range.min < allowed.min || range.max > allowed.max;
    }
  }
  return found;
}

/* Takes the time from each timed row that has a value outside its type, and counts those. */
static uint32_t flag_outsiders(const struct stream *stream, struct uarray *array) {
  uint32_t count = 0;
  struct reader columns = reader_of(stream->columns);
  for (size_t word = 1; word < array->width;) {
    struct column column = read_column(&columns);
    struct range allowed = range_of_type(column);
    for (size_t i = 0; has_range(column) && i < array->rows; i++) {
      int64_t *row = row_of(array, i);
      if (row[0] != NO_TIME && (row[word] < allowed.min || row[word] > allowed.max)) {
        row[0] = NO_TIME;
        count++;
      }
    }
    word += column_words(column);
  }
  return count;
}

/* Drops the timed rows that are bad, and gives the range and the late count of the others. */
static size_t sift(struct uarray *array, uint64_t late_until, uint64_t future,
                   struct events *events) {
  size_t kept = 0;
  events->times = (struct range){INT64_MAX, INT64_MIN};
  for (size_t i = 0; i < array->rows; i++) {
    int64_t time = row_of(array, i)[0];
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
  return passed == 0 ? 0 : ((passed - 1) * manifest->hop) + manifest->size;
}

static bool share_all_windows(const struct manifest *manifest, uint64_t a, uint64_t b) {
  return a / manifest->hop == b / manifest->hop &&
         windows_passed(manifest, a) == windows_passed(manifest, b);
}

bool events_load(struct workspace *workspace, const struct manifest *manifest, uint8_t stream,
                 const struct batch *batch, uint64_t watermark, struct placement placement,
                 struct events *events) {
  struct values ignored;
  size_t matches = 0;
  *events = (struct events){
      .unusable = !scan_columns(batch, (struct column){.name = NO_BYTES}, &ignored, &matches),
      .times = {INT64_MAX, INT64_MIN}};
  struct reader reader = reader_of(batch->rest);
  size_t count = read_u16(&reader);
  if (events->unusable || count == 0) {
    return true;
  }
  const struct stream *declared = &manifest->streams[stream];
  struct values times = {0};
  struct range range = {-1, -1};
  if (find_column(batch, (struct column){.name = declared->time_column, .type = TYPE_TIMESTAMP},
                  &times)) {
    range = range_of(workspace, &times, count);
  }
  events->unusable = range.min < 0 || range.max >= (int64_t)STREAM_END;
  if (events->unusable) {
    return true;
  }
  uint64_t late_until = end_of_passed(manifest, watermark);
  bool is_outside = has_outsiders(workspace, declared, batch, count);
  bool needs_sifting =
      is_outside || (uint64_t)range.min < late_until || (uint64_t)range.max >= batch->future;
  bool share_windows = share_all_windows(manifest, (uint64_t)range.min, (uint64_t)range.max);
  size_t time_words = share_windows && !needs_sifting ? 0 : 1;
  struct arena *arena = &workspace->arena;
  struct uarray *array =
      arena_open(arena, placement, count, time_words + manifest->nodes[stream].width);
  if (array == NULL) {
    return false;
  }
  events->unusable = !load_columns(workspace, declared, batch, array, time_words);
  if (events->unusable) {
    arena_retire(arena, array);
    return true;
  }
  if (time_words > 0) {
    load_numbers(workspace->kernels, times, array, 0);
  }
  events->outside = is_outside ? flag_outsiders(declared, array) : 0;
  events->times = range;
  events->is_untimed = time_words == 0;
  size_t kept = needs_sifting ? sift(array, late_until, batch->future, events) : count;
  if (kept == 0 ||
      (!share_windows && !sort_rows(workspace, array, kept, (struct order){.keys = 1}))) {
    arena_retire(arena, array);
    return kept == 0;
  }
  arena_produce(arena, array, kept);
  events->array = array;
  return true;
}

struct window_range events_untimed_windows(const struct manifest *manifest,
                                           const struct events *events) {
  uint64_t time = (uint64_t)events->times.min;
  return (struct window_range){windows_passed(manifest, time), windows_before(manifest, time + 1)};
}

/* `time` is a window's start or end, so this works too on unsorted events that share all windows.
 */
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
  size_t row = rows_before(events, window * manifest->hop);
  if (row == events->rows) {
    return STREAM_END;
  }
  return higher(window, windows_passed(manifest, (uint64_t)row_of(events, row)[0]));
}

size_t events_smallest_pane(const struct manifest *manifest, const struct uarray *events) {
  size_t smallest = events->rows;
  for (size_t row = 0, end = 0; row < events->rows; row = end) {
    uint64_t time = (uint64_t)row_of(events, row)[0];
    uint64_t next_start = windows_before(manifest, time + 1) * manifest->hop;
    uint64_t next_end = (windows_passed(manifest, time) * manifest->hop) + manifest->size;
    end = rows_before(events, lower(next_start, next_end));
    smallest = lower(smallest, end - row);
  }
  return smallest;
}

struct uarray *events_cut(struct arena *arena, const struct manifest *manifest,
                          const struct uarray *events, bool is_untimed, uint64_t window,
                          struct placement placement) {
  if (is_untimed) {
    struct uarray *whole = arena_open(arena, placement, events->rows, events->width);
    if (whole != NULL) {
      copy_words(whole->words, events->words, words_in(events));
      arena_produce(arena, whole, events->rows);
    }
    return whole;
  }
  size_t first = rows_before(events, window * manifest->hop);
  size_t count = rows_before(events, (window * manifest->hop) + manifest->size) - first;
  size_t width = events->width - 1U;
  struct uarray *segment = arena_open(arena, placement, count, width);
  if (segment != NULL) {
    const int64_t *from = row_of(events, first) + 1;
    int64_t *to = segment->words;
    for (size_t i = 0; i < count; i++) {
      copy_row(to + (i * width), from + (i * (width + 1)), width);
    }
    arena_produce(arena, segment, count);
  }
  return segment;
}
