#include "batch.h"

#define NEWEST_VERSION 2
#define FLAG_STOPS 1U
#define FLAG_FOLLOWS 2U
#define FLAG_HEARTBEAT 4U

static uint8_t read_flags(struct reader *reader, uint8_t most, struct batch *batch) {
  uint8_t flags = read_at_most(reader, most);
  batch->stops = (flags & FLAG_STOPS) != 0;
  batch->previous_run = (flags & FLAG_FOLLOWS) != 0 ? read_bytes(reader, RUN_SIZE).data : NULL;
  batch->previous_sequence = (flags & FLAG_FOLLOWS) != 0 ? read_u64(reader) : 0;
  return flags;
}

static bool parse_columns(const struct envelope *envelope, struct reader *reader, uint8_t version,
                          struct batch *batch) {
  batch->run = read_bytes(reader, RUN_SIZE).data;
  batch->sequence = read_u64(reader);
  batch->watermark = read_u64(reader);
  batch->horizon = read_u64(reader);
  /* A batch that is sent twice has two envelopes, and its own time makes both mean the same. */
  batch->made_at = lower(envelope->sent_at, version >= 2 ? read_u64(reader) : UINT64_MAX);
  batch->lateness = version >= 2 ? read_u64(reader) : UINT64_MAX;
  if (version >= 2) {
    read_flags(reader, FLAG_STOPS | FLAG_FOLLOWS, batch);
  }
  batch->rest = read_rest(reader);
  return reader_finish(reader) && batch->watermark <= STREAM_END;
}

static bool parse_position(const struct envelope *envelope, const struct content *content,
                           const struct stream *stream, struct batch *batch) {
  struct reader reader = reader_of(content->positions);
  uint8_t flags = 0;
  for (bool is_ours = false; !is_ours && !reader.failed;) {
    is_ours = bytes_equal(read_bytes16(&reader), stream->filter);
    batch->run = read_bytes(&reader, RUN_SIZE).data;
    batch->sequence = read_u64(&reader);
    batch->horizon = read_u64(&reader);
    /* It is ahead of the envelope's time only while a clock that was put back catches up. */
    batch->made_at = lower(read_u64(&reader), envelope->sent_at + STREAM_MAX_LEAD);
    flags = read_flags(&reader, FLAG_STOPS | FLAG_FOLLOWS | FLAG_HEARTBEAT, batch);
  }
  batch->form = (flags & FLAG_HEARTBEAT) != 0 ? BATCH_HEARTBEAT : BATCH_JSON;
  batch->lateness = stream->lateness;
  batch->rest = content->payload;
  return !reader.failed;
}

bool is_timed_by_message(const struct manifest *manifest, uint8_t stream) {
  return manifest->streams[stream].time_column.size == 0 || manifest->paced_rows > 0;
}

bool batch_parse(const struct manifest *manifest, uint8_t stream, const struct envelope *envelope,
                 const struct content *content, struct batch *batch) {
  *batch = (struct batch){.origin = envelope->origin, .topic = envelope->topic};
  uint8_t version = 0;
  struct reader reader = reader_of_versions(content->payload, 'B', NEWEST_VERSION, &version);
  bool is_whole = reader.failed
                      ? parse_position(envelope, content, &manifest->streams[stream], batch)
                      : parse_columns(envelope, &reader, version, batch);
  if (!is_whole || batch->sequence == 0 || batch->sequence >= STREAM_END ||
      batch->horizon > STREAM_END) {
    return false;
  }
  batch->made_at = lower(batch->made_at, STREAM_END - 1);
  batch->future = lower(batch->made_at + STREAM_MAX_LEAD + 1, STREAM_END);
  /* A position's horizon is about send times, and a batch's about the events' own. */
  bool by_message = is_timed_by_message(manifest, stream);
  if (batch->horizon > 0 && by_message == (batch->form == BATCH_COLUMNS)) {
    batch->horizon = by_message ? batch->made_at + 1 : batch->horizon + STREAM_MAX_LEAD;
  }
  batch->horizon = lower(batch->horizon, batch->future);
  return true;
}

/* False if the topic has fewer levels. */
static bool find_level(struct bytes topic, size_t wanted, struct bytes *level) {
  size_t start = 0;
  size_t number = 1;
  for (size_t at = 0; at <= topic.size; at++) {
    if (at < topic.size && topic.data[at] != '/') {
      continue;
    }
    if (number++ == wanted) {
      *level = BYTES(topic.data + start, at - start);
      return true;
    }
    start = at + 1;
  }
  return false;
}

bool batch_fill_in(const struct batch *batch, struct column column, size_t place, int64_t *words) {
  if (column.size == 0) {
    uint64_t ordinal = (batch->sequence << 16U) | place;
    store_number(column, (int64_t)(column.type == TYPE_SENT_AT ? batch->made_at : ordinal), words);
    return true;
  }
  struct bytes text = column.type == TYPE_SOURCE ? batch->origin : batch->topic;
  if (column.level > 0 && !find_level(batch->topic, column.level, &text)) {
    return store_null(column, words);
  }
  store_text(column, BYTES(text.data, lower(text.size, column.size)), words);
  return text.size <= column.size;
}
