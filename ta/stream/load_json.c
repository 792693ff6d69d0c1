/* A message of one JSON object, or an array of them. Values are converted as SQL casts them. */
#include "json.h"
#include "loaders.h"
#include "numerals.h"
#include "scanner.h"

#define NAME_CAPACITY 255
#define MAX_EVENTS 65535
/* So that no message can ask for more than a fraction of the arena. */
#define MAX_WORDS 0x40000

enum likeness { UNLIKE, BUT_FOR_CASE, SAME };

static enum likeness likeness_of(struct bytes a, struct bytes b) {
  enum likeness likeness = a.size == b.size ? SAME : UNLIKE;
  for (size_t i = 0; likeness != UNLIKE && i < a.size; i++) {
    if (a.data[i] != b.data[i]) {
      likeness = lower_case(a.data[i]) == lower_case(b.data[i]) ? BUT_FOR_CASE : UNLIKE;
    }
  }
  return likeness;
}

/* As in SQL, case matters only where it tells two apart. False if nothing does. */
static bool find_member(struct bytes object, struct bytes wanted, struct bytes *found) {
  enum likeness best = UNLIKE;
  size_t matches = 0;
  uint8_t buffer[NAME_CAPACITY];
  struct bytes name = NO_BYTES;
  struct bytes value;
  for (size_t at = 0; json_next(object, &at, &name, &value);) {
    enum likeness likeness =
        json_text(name, buffer, wanted.size, &name) ? likeness_of(name, wanted) : UNLIKE;
    if (likeness > best) {
      best = likeness;
      matches = 0;
      *found = value;
    }
    matches += likeness == best && best != UNLIKE;
  }
  wipe(buffer, wanted.size);
  return matches <= 1;
}

static void find_element(struct bytes array, struct bytes digits, struct bytes *found) {
  struct scanner scanner = {.text = digits};
  int64_t index = 0;
  if (scan_digits(&scanner).size < digits.size || !numeral_to_fixed(digits, 0, &index)) {
    return;
  }
  struct bytes value;
  for (size_t at = 0; json_next(array, &at, NULL, &value); index--) {
    if (index == 0) {
      *found = value;
      return;
    }
  }
}

/* What is not there is null. */
static bool find_value(struct bytes event, struct column column, struct bytes *value) {
  struct reader path = reader_of(column.path);
  *value = event;
  do {
    struct bytes container = *value;
    struct bytes step = column.path.size == 0 ? column.name : read_bytes8(&path);
    *value = TEXT_BYTES("null");
    if (json_kind_of(container) == JSON_ARRAY) {
      find_element(container, step, value);
    } else if (json_kind_of(container) == JSON_OBJECT && !find_member(container, step, value)) {
      return false;
    }
  } while (!reader_finish(&path));
  return true;
}

static bool to_boolean(struct bytes text, bool is_number, int64_t *word) {
  if (is_number) {
    bool fits = numeral_to_double(text, word);
    *word = *word != 0;
    return fits;
  }
  /* False and true in turn. Devices' switches say "ON". */
  const struct bytes spellings[] = {TEXT_BYTES("false"), TEXT_BYTES("true"), TEXT_BYTES("0"),
                                    TEXT_BYTES("1"),     TEXT_BYTES("no"),   TEXT_BYTES("yes"),
                                    TEXT_BYTES("off"),   TEXT_BYTES("on")};
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    if (likeness_of(text, spellings[i]) != UNLIKE) {
      *word = (int64_t)(i % 2);
      return true;
    }
  }
  return false;
}

/* One event of a message. */
struct event {
  const struct stream *stream;
  const struct batch *batch;
  struct bytes object;
};

static bool to_word(const struct event *event, struct column column, enum json_kind kind,
                    struct bytes text, int64_t *word) {
  if (column.type == TYPE_TIMESTAMP) {
    return numeral_to_time(text, event->stream->zone, event->batch->made_at, word);
  }
  if (column.type == TYPE_BOOLEAN) {
    return to_boolean(text, kind == JSON_NUMBER, word);
  }
  if (kind == JSON_BOOLEAN) {
    text = text.data[0] == 't' ? TEXT_BYTES("1") : TEXT_BYTES("0");
  }
  struct range range = column_range(column);
  return column.type == TYPE_DOUBLE ? numeral_to_double(text, word)
                                    : numeral_to_fixed(text, column.scale, word) &&
                                          *word >= range.min && *word <= range.max;
}

/* A text column takes any other value as it is written. */
static bool load_member(const struct event *event, struct column column, int64_t *words) {
  struct bytes text;
  if (!find_value(event->object, column, &text)) {
    return false;
  }
  enum json_kind kind = json_kind_of(text);
  if (kind == JSON_NULL) {
    return store_null(column, words);
  }
  uint8_t buffer[TEXT_MAX_SIZE];
  bool fits = kind != JSON_STRING || json_text(text, buffer, sizeof(buffer), &text);
  if (column.size > 0) {
    fits &= text.size <= column.size;
    store_text(column, fits ? text : NO_BYTES, words);
  } else {
    int64_t word = 0;
    fits = fits && to_word(event, column, kind, text, &word);
    store_number(column, word, words);
  }
  wipe(buffer, kind == JSON_STRING ? text.size : 0);
  return fits;
}

/* The stream lists its time column if that has a path, or if a step reads it. */
static struct column time_column_of(const struct stream *stream) {
  struct column time = {.name = stream->time_column, .type = TYPE_TIMESTAMP};
  for (struct reader columns = reader_of(stream->columns); !reader_finish(&columns);) {
    struct column column = read_column(&columns);
    time.path = bytes_equal(column.name, time.name) ? column.path : time.path;
  }
  return time;
}

/* Without a `time` column, the event has the time of its message. */
static bool load_event(const struct event *event, const struct column *time, size_t place,
                       int64_t *row) {
  row[0] = (int64_t)event->batch->made_at;
  bool fits = json_kind_of(event->object) == JSON_OBJECT &&
              (time == NULL || load_member(event, *time, row)) && row[0] >= 0;
  int64_t *words = row + 1;
  for (struct reader columns = reader_of(event->stream->columns); !reader_finish(&columns);) {
    struct column column = read_column(&columns);
    fits &= column_is_member(column) ? load_member(event, column, words)
                                     : batch_fill_in(event->batch, column, place, words);
    words += column_words(column);
  }
  return fits;
}

bool json_survey(const struct manifest *manifest, uint8_t stream, const struct batch *batch,
                 struct survey *survey) {
  struct bytes events;
  if (!json_parse(batch->rest, &events) || json_kind_of(events) > JSON_ARRAY) {
    return false;
  }
  *survey = (struct survey){
      .count = json_kind_of(events) == JSON_OBJECT, .is_irregular = true, .json = events};
  struct bytes event;
  for (size_t at = 0; json_kind_of(events) == JSON_ARRAY && json_next(events, &at, NULL, &event);) {
    survey->count++;
  }
  return survey->count <= MAX_EVENTS &&
         survey->count * (1U + manifest->nodes[stream].width) <= MAX_WORDS;
}

void json_load(const struct manifest *manifest, uint8_t stream, const struct batch *batch,
               const struct survey *survey, struct uarray *array) {
  bool is_array = json_kind_of(survey->json) == JSON_ARRAY;
  struct event event = {&manifest->streams[stream], batch, survey->json};
  bool by_message = is_timed_by_message(manifest, stream);
  const struct column time = by_message ? (struct column){0} : time_column_of(event.stream);
  size_t at = 0;
  for (size_t place = 0; place < array->rows; place++) {
    int64_t *row = row_of(array, place);
    if ((is_array && !json_next(survey->json, &at, NULL, &event.object)) ||
        !load_event(&event, by_message ? NULL : &time, place, row)) {
      row[0] = NO_TIME;
    }
  }
}
