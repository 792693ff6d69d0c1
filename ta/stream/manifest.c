#include "manifest.h"

#include "topic.h"

#define MAX_DURATION ((uint64_t)1 << 40U)
#define MAX_OUTPUT_TOPIC_SIZE 1024
#define NEWEST_VERSION 2
#define LEAST_DEFAULT_BOUND 30000
#define GREATEST_DEFAULT_BOUND 600000

#define PARTITIONED 1U
#define LOCAL_WINDOWS 2U
#define PACED 4U
#define LOCAL_STREAMS 8U
#define HAS_TABLE 16U
#define ALL_FLAGS 31U

uint32_t manifest_quorum(const struct manifest *manifest) {
  return (uint32_t)higher(manifest->minimum_sources, manifest->is_partitioned);
}

uint64_t manifest_bound(const struct manifest *manifest) {
  uint64_t usual = higher(LEAST_DEFAULT_BOUND, lower(manifest->size, GREATEST_DEFAULT_BOUND));
  return manifest->minimum_sources == 0 && manifest->silence > 0 ? manifest->silence
                                                                 : higher(manifest->silence, usual);
}

uint64_t window_start(const struct manifest *manifest, uint64_t window) {
  return zone_reaching(manifest->zone, window * manifest->hop);
}

uint64_t window_end(const struct manifest *manifest, uint64_t window) {
  return zone_reaching(manifest->zone, (window * manifest->hop) + manifest->size);
}

uint64_t windows_before(const struct manifest *manifest, uint64_t time) {
  return time == 0 ? 0 : (zone_clock(manifest->zone, time - 1) / manifest->hop) + 1;
}

uint64_t windows_passed(const struct manifest *manifest, uint64_t watermark) {
  if (watermark == STREAM_END) {
    return windows_before(manifest, STREAM_END);
  }
  uint64_t clock = zone_clock(manifest->zone, watermark);
  return clock < manifest->size ? 0 : ((clock - manifest->size) / manifest->hop) + 1;
}

static void read_stream(struct reader *reader, uint8_t version, bool has_zone,
                        struct stream *stream, struct node *node) {
  read_bytes8(reader); /* The name, which only people use. */
  stream->filter = read_bytes16(reader);
  reader_require(reader, filter_is_valid(stream->filter));
  stream->time_column = read_bytes8(reader);
  stream->lateness = version >= 2 ? read_u63(reader) : 0;
  stream->zone = has_zone ? read_zone(reader) : UTC;
  size_t count = read_u8(reader);
  size_t start = reader->position;
  size_t width = 0;
  for (size_t i = 0; i < count; i++) {
    width += column_words(read_column(reader));
  }
  stream->columns = reader_since(reader, start);
  reader_require(reader, width >= 1 && width < STREAM_MAX_WIDTH); /* A batch adds the time. */
  *node = (struct node){.phase = PHASE_STREAM, .width = (uint8_t)width};
}

static void read_table(struct reader *reader, struct manifest *manifest) {
  read_bytes8(reader); /* The name. */
  size_t keys = read_u8(reader);
  size_t count = read_u8(reader);
  size_t width = 0;
  for (size_t i = 0; i < count; i++) {
    width += column_words(read_column(reader));
    manifest->table_keys = i < keys ? (uint8_t)width : manifest->table_keys;
  }
  reader_require(reader, keys >= 1 && keys <= count && width < STREAM_MAX_WIDTH);
  manifest->table_width = (uint8_t)width;
}

bool manifest_parse(struct bytes encoded, struct manifest *manifest) {
  uint8_t version = 0;
  struct reader reader = reader_of_versions(encoded, 'Q', NEWEST_VERSION, &version);
  manifest->certificate = read_certificate(&reader);
  manifest->issued_at = read_u63(&reader);
  manifest->query = read_name(&reader);
  reader_require(&reader,
                 manifest->query.size + TEXT_BYTES(PRINCIPAL_SUFFIX).size <= NAME_MAX_SIZE);
  manifest->audience = read_name(&reader);
  manifest->ta_key = read_bytes(&reader, ED25519_KEY_SIZE).data;
  manifest->size = read_u63(&reader);
  manifest->hop = read_u63(&reader);
  reader_require(&reader, manifest->hop >= 1 && manifest->hop <= manifest->size &&
                              manifest->size <= MAX_DURATION &&
                              manifest->size <= STREAM_MAX_WINDOWS_PER_EVENT * manifest->hop);
  manifest->minimum_sources = read_u16(&reader);
  manifest->silence = read_u63(&reader);
  reader_require(&reader, manifest->silence <= MAX_DURATION);
  uint8_t flags = version >= 2 ? read_at_most(&reader, ALL_FLAGS) : 0;
  manifest->is_partitioned = (flags & PARTITIONED) != 0;
  manifest->zone = (flags & LOCAL_WINDOWS) != 0 ? read_zone(&reader) : UTC;
  manifest->paced_rows = (flags & PACED) != 0 ? read_u16(&reader) : 0;
  /* An offset must not take a window's number to STREAM_END. */
  reader_require(&reader, (flags & LOCAL_WINDOWS) == 0 || manifest->hop >= 2);
  reader_require(&reader,
                 (flags & PACED) == 0 || (manifest->paced_rows > 0 && manifest->is_partitioned &&
                                          manifest->hop == manifest->size));
  manifest->table_keys = manifest->table_width = 0;
  if ((flags & HAS_TABLE) != 0) {
    read_table(&reader, manifest);
  }
  size_t topic_start = reader.position;
  manifest->output_topic = read_bytes16(&reader);
  manifest->output_topic_field = reader_since(&reader, topic_start);
  reader_require(&reader, topic_is_valid(manifest->output_topic) &&
                              manifest->output_topic.size <= MAX_OUTPUT_TOPIC_SIZE);
  manifest->stream_count = read_at_most(&reader, STREAM_MAX_STREAMS);
  reader_require(&reader, manifest->stream_count >= 1);
  for (size_t i = 0; i < manifest->stream_count; i++) {
    read_stream(&reader, version, (flags & LOCAL_STREAMS) != 0, &manifest->streams[i],
                &manifest->nodes[i]);
  }
  graph_read_steps(&reader, manifest);
  if (manifest->paced_rows > 0 && !reader.failed) {
    manifest->runs_when_empty = true;
    manifest->nodes[WAITING_ROWS].state_width = manifest->nodes[manifest->node_count - 1].width;
    reader_require(&reader, manifest->nodes[WAITING_ROWS].state_width >= PACED_KEY_WORDS);
  }
  read_bytes16(&reader); /* The description, which only consumers use. */
  manifest->signature = read_signature(&reader);
  return reader_finish(&reader);
}
