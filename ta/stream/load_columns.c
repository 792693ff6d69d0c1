/* A batch whose events are in binary columns. */
#include "loaders.h"

#define BATCH_MAX_COLUMNS 64

/* One column as a batch carries it. */
struct values {
  struct bytes name;
  uint8_t type;
  uint8_t scale;
  uint16_t width;
  uint64_t base;
  const uint8_t *data;
  struct bytes nulls; /* Empty, or a bit for each event. */
};

static struct values read_values(struct reader *reader, size_t count) {
  struct values values = {.name = read_bytes8(reader)};
  uint8_t flagged = read_u8(reader);
  values.type = (uint8_t)(flagged & ~COLUMN_NULLABLE);
  values.scale = read_u8(reader);
  values.width = read_u8(reader);
  values.width = values.width == 0 ? TEXT_MAX_SIZE : values.width;
  values.base = read_u64(reader);
  values.data = read_bytes(reader, count * values.width).data;
  values.nulls = read_bytes(reader, (flagged & COLUMN_NULLABLE) != 0 ? (count + 7) / 8 : 0);
  reader_require(reader, (values.type >= TYPE_INT && values.type <= TYPE_VARCHAR) ||
                             values.type == TYPE_DOUBLE || values.type == TYPE_BOOLEAN);
  reader_require(reader, values.type == TYPE_DECIMAL || values.scale == 0);
  if (values.type == TYPE_VARCHAR) {
    reader_require(reader, values.base == 0);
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
         (wanted.type != TYPE_DECIMAL || found->scale == wanted.scale);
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
  size_t size = lower(values->width, column.size);
  unsigned excess = 0;
  for (size_t row = 0; row < array->rows; row++) {
    const uint8_t *text = values->data + (row * values->width);
    store_text(column, BYTES(text, size), row_of(array, row) + word);
    for (size_t i = size; i < values->width; i++) {
      excess |= text[i];
    }
  }
  return excess == 0;
}

static bool has_nulls(const struct values *values) {
  unsigned any = 0;
  for (size_t i = 0; i < values->nulls.size; i++) {
    any |= values->nulls.data[i];
  }
  return any != 0;
}

static bool has_outsiders(struct workspace *workspace, const struct batch *batch,
                          struct column column, size_t rows) {
  struct values values = {0};
  if (!column_is_member(column)) {
    int64_t words[1 + (TEXT_MAX_SIZE / sizeof(int64_t))];
    return !batch_fill_in(batch, column, 0, words);
  }
  if (!find_column(batch, column, &values)) {
    return false;
  }
  struct range allowed = column_range(column);
  struct range range = allowed.max == INT64_MAX ? allowed : range_of(workspace, &values, rows);
  return range.min < allowed.min || range.max > allowed.max ||
         (!column.is_nullable && has_nulls(&values));
}

static bool find_times(const struct stream *stream, const struct batch *batch,
                       struct values *times) {
  return find_column(batch, (struct column){.name = stream->time_column, .type = TYPE_TIMESTAMP},
                     times) &&
         !has_nulls(times);
}

bool columns_survey(struct workspace *workspace, const struct manifest *manifest, uint8_t stream,
                    const struct batch *batch, struct survey *survey) {
  const struct stream *declared = &manifest->streams[stream];
  struct values times = {0};
  size_t matches = 0;
  struct reader reader = reader_of(batch->rest);
  *survey = (struct survey){.count = read_u16(&reader),
                            .times = {(int64_t)batch->made_at, (int64_t)batch->made_at}};
  if (!scan_columns(batch, (struct column){.name = NO_BYTES}, &times, &matches)) {
    return false;
  }
  if (survey->count == 0) {
    return true;
  }
  if (!is_timed_by_message(manifest, stream)) {
    if (!find_times(declared, batch, &times)) {
      return false;
    }
    survey->times = range_of(workspace, &times, survey->count);
  }
  for (struct reader columns = reader_of(declared->columns); !reader_finish(&columns);) {
    survey->is_irregular |= has_outsiders(workspace, batch, read_column(&columns), survey->count);
  }
  return survey->times.min >= 0 && survey->times.max < (int64_t)STREAM_END;
}

/* Stores the NULLs. Where rows have times, it takes them from the rows that are out of range. */
static void mark(const struct values *values, struct column column, bool is_timed,
                 struct uarray *array, size_t word) {
  struct range allowed = column_range(column);
  for (size_t i = 0; (is_timed || values->nulls.size > 0) && i < array->rows; i++) {
    int64_t *row = row_of(array, i);
    int64_t value = row[word + column.is_nullable];
    bool fits = values->nulls.size > 0 && ((unsigned)values->nulls.data[i / 8] >> (i % 8) & 1U) != 0
                    ? store_null(column, row + word)
                    : value >= allowed.min && value <= allowed.max;
    row[0] = fits || !is_timed ? row[0] : NO_TIME;
  }
}

static bool load_column(struct workspace *workspace, const struct batch *batch,
                        struct column column, bool is_timed, struct uarray *array, size_t word) {
  if (!column_is_member(column)) {
    for (size_t i = 0; i < array->rows; i++) {
      if (!batch_fill_in(batch, column, i, row_of(array, i) + word) && is_timed) {
        row_of(array, i)[0] = NO_TIME;
      }
    }
    return true;
  }
  struct values values = {0};
  if (!find_column(batch, column, &values) ||
      (column.size > 0 && !load_texts(&values, column, array, word))) {
    return false;
  }
  if (column.size == 0) {
    copy_column(array->words + word, array->width, &(int64_t){0}, 0,
                column.is_nullable ? array->rows : 0);
    load_numbers(workspace->kernels, values, array, word + column.is_nullable);
  }
  mark(&values, column, is_timed, array, word);
  return true;
}

bool columns_load(struct workspace *workspace, const struct manifest *manifest, uint8_t stream,
                  const struct batch *batch, struct uarray *array) {
  const struct stream *declared = &manifest->streams[stream];
  bool is_timed = array->width > manifest->nodes[stream].width;
  struct values times = {0};
  if (is_timed && is_timed_by_message(manifest, stream)) {
    copy_column(array->words, array->width, &(int64_t){(int64_t)batch->made_at}, 0, array->rows);
  } else if (is_timed && find_times(declared, batch, &times)) {
    load_numbers(workspace->kernels, times, array, 0);
  }
  struct reader columns = reader_of(declared->columns);
  for (size_t word = is_timed; word < array->width;) {
    struct column column = read_column(&columns);
    if (!load_column(workspace, batch, column, is_timed, array, word)) {
      return false;
    }
    word += column_words(column);
  }
  return true;
}
