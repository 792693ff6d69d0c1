#include "sources.h"

/* A heartbeat speaks for a source whose events are at most this old, and allows them more. */
#define OLDEST_LIVE 20000
#define HEARTBEAT_SLACK 5000U
#define LAG_UNIT 100ULL

struct entry {
  uint32_t id;
  uint8_t stream;
  struct bytes principal;
};

static struct entry read_entry(struct reader *reader) {
  struct entry entry = {.id = read_u32(reader)};
  entry.stream = read_u8(reader);
  entry.principal = read_name(reader);
  return entry;
}

bool membership_parse(struct bytes encoded, const struct manifest *manifest,
                      struct membership *membership) {
  struct reader reader = reader_of_object(encoded, 'U');
  membership->certificate = read_certificate(&reader);
  membership->issued_at = read_u63(&reader);
  membership->manifest_hash = read_bytes(&reader, SHA256_SIZE).data;
  membership->version = read_u32(&reader);
  uint64_t from = read_u63(&reader);
  membership->first_window = windows_before(manifest, lower(from, STREAM_END));
  reader_require(&reader, membership->version >= 1 && from < STREAM_END &&
                              from == window_start(manifest, membership->first_window));
  membership->next_id = read_u32(&reader);
  size_t count = read_u16(&reader);
  reader_require(&reader, count <= STREAM_MAX_SOURCES);
  size_t start = reader.position;
  uint64_t lowest_id = 0;
  for (size_t i = 0; i < count && !reader.failed; i++) {
    struct entry entry = read_entry(&reader);
    reader_require(&reader, entry.id >= lowest_id && entry.id < membership->next_id &&
                                entry.stream < manifest->stream_count);
    lowest_id = entry.id + 1ULL;
  }
  membership->entries = reader_since(&reader, start);
  membership->table = manifest->table_width > 0 ? read_bytes32(&reader) : NO_BYTES;
  membership->signature = read_signature(&reader);
  return reader_finish(&reader);
}

struct source *sources_find(struct sources *sources, uint32_t id) {
  /* That is its place until a source has left. */
  size_t guess = id / sources->workers;
  if (guess < sources->count && sources->all[guess].id == id) {
    return &sources->all[guess];
  }
  for (size_t low = 0, high = sources->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (sources->all[middle].id == id) {
      return &sources->all[middle];
    }
    if (sources->all[middle].id < id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return NULL;
}

static bool next_owned(const struct sources *sources, struct reader *entries, struct entry *entry) {
  while (!reader_finish(entries)) {
    *entry = read_entry(entries);
    if (entry->id % sources->workers == sources->worker) {
      return true;
    }
  }
  return false;
}

static enum stream_status check_succession(struct sources *sources,
                                           const struct membership *membership) {
  if (sources->version != 0 && membership->version != sources->version + 1ULL) {
    return STREAM_OUT_OF_ORDER;
  }
  size_t joining = 0;
  struct reader entries = reader_of(membership->entries);
  for (struct entry entry; next_owned(sources, &entries, &entry);) {
    if (entry.id >= sources->next_id) {
      joining++;
      continue;
    }
    const struct source *known = sources_find(sources, entry.id);
    if (known == NULL || known->until != STREAM_END || known->stream != entry.stream ||
        !bytes_equal(entry.principal, BYTES(known->principal, known->principal_size))) {
      return STREAM_MALFORMED;
    }
  }
  if (membership->next_id < sources->next_id) {
    return STREAM_MALFORMED;
  }
  return sources->count + joining <= STREAM_MAX_SOURCES ? STREAM_OK : STREAM_NO_MEMORY;
}

enum stream_status sources_admit(struct sources *sources, const struct membership *membership) {
  enum stream_status status = check_succession(sources, membership);
  if (status != STREAM_OK) {
    return status;
  }
  uint64_t boundary = sources->manifest->paced_rows > 0
                          ? sources->next
                          : higher(sources->next, membership->first_window);
  struct reader entries = reader_of(membership->entries);
  struct entry entry = {0};
  bool more = next_owned(sources, &entries, &entry);
  for (size_t i = 0; i < sources->count; i++) {
    struct source *source = &sources->all[i];
    if (more && entry.id == source->id) {
      more = next_owned(sources, &entries, &entry);
    } else if (source->until == STREAM_END) {
      /* Its events cannot be taken back out of the windows that they have reached. */
      source->until = higher(boundary, source->reach);
    }
  }
  for (; more; more = next_owned(sources, &entries, &entry)) {
    struct source *source = &sources->all[sources->count++];
    *source = (struct source){.id = entry.id,
                              .stream = entry.stream,
                              .principal_size = (uint8_t)entry.principal.size,
                              .from = boundary,
                              .until = STREAM_END};
    TEE_MemMove(source->principal, entry.principal.data, entry.principal.size);
  }
  sources->version = membership->version;
  sources->next_id = membership->next_id;
  sources_advance(sources, sources->next);
  return STREAM_OK;
}

void sources_advance(struct sources *sources, uint64_t next) {
  sources->next = next;
  size_t kept = 0;
  for (size_t i = 0; i < sources->count; i++) {
    if (sources->all[i].until > next) {
      if (kept != i) {
        sources->all[kept] = sources->all[i];
      }
      kept++;
    }
  }
  sources->count = kept;
}

void sources_note_close(struct sources *sources) {
  for (size_t i = 0; i < sources->count; i++) {
    sources->all[i].faults_at_close = sources->all[i].faults;
  }
}

bool source_starts_run(const struct source *source, const struct batch *batch) {
  return source->sequence == 0 || !same_bytes(source->run, batch->run, RUN_SIZE);
}

bool source_follows_on(const struct source *source, const struct batch *batch) {
  return batch->previous_run != NULL && batch->sequence == 1 && source->sequence != 0 &&
         batch->previous_sequence == source->sequence &&
         same_bytes(source->run, batch->previous_run, RUN_SIZE) && source_starts_run(source, batch);
}

/* Other runs have no order but their times, which keep the host from going back to an earlier one.
 */
bool source_expects(const struct source *source, const struct batch *batch, uint64_t sent_at) {
  if (source_starts_run(source, batch)) {
    return source->sequence == 0 || sent_at > source->sent_at || source_follows_on(source, batch);
  }
  return batch->sequence > source->sequence;
}

void source_order_time(const struct source *source, struct batch *batch) {
  if (batch->form != BATCH_COLUMNS && source->sequence != 0 &&
      (source->flags & SOURCE_ENDED) == 0) {
    uint64_t earliest = source->watermark + source_starts_run(source, batch);
    batch->made_at = lower(higher(batch->made_at, earliest), batch->future - 1);
  }
}

/* The client reads no JSON, so its heartbeats know nothing of the events' own times. */
static uint64_t follow_events(struct source *source, uint64_t lateness, const struct batch *batch,
                              const struct events *events) {
  if (events->array == NULL) {
    return source->lag == 0 ? 0
                            : minus_or_zero(batch->made_at,
                                            (source->lag * LAG_UNIT) + HEARTBEAT_SLACK + lateness);
  }
  uint64_t age = minus_or_zero(batch->made_at, (uint64_t)events->times.min + lateness);
  source->lag = (uint8_t)(age > OLDEST_LIVE
                              ? 0
                              : higher((age / LAG_UNIT) + 1, source->lag - (source->lag / 16U)));
  /* A clock that is a little ahead must not make later events late. */
  return minus_or_zero(lower((uint64_t)events->times.max, batch->made_at), lateness);
}

uint64_t source_take_watermark(const struct manifest *manifest, struct source *source,
                               const struct batch *batch, const struct events *events) {
  uint64_t lateness = manifest->streams[source->stream].lateness;
  if (batch->watermark == STREAM_END) {
    /* An end speaks only for the windows that had begun, so it cannot hide a later run's. */
    uint64_t limit = batch->future - (batch->future < STREAM_END);
    return lower(zone_reaching(manifest->zone, zone_clock(manifest->zone, limit) + manifest->size),
                 STREAM_END);
  }
  if (is_timed_by_message(manifest, source->stream)) {
    return batch->made_at;
  }
  if (batch->form != BATCH_COLUMNS) {
    return follow_events(source, lateness, batch, events);
  }
  if (batch->watermark >= batch->future) {
    return events->array == NULL ? 0 : minus_or_zero((uint64_t)events->times.max, lateness);
  }
  return minus_or_zero(batch->watermark, minus_or_zero(lateness, batch->lateness));
}

/* In a query with no window, a source counts as present for a while after each word from it. */
static uint64_t windows_vouched(const struct manifest *manifest, const struct source *source) {
  uint64_t grace = manifest->paced_rows > 0 && source->sequence != 0 ? manifest_bound(manifest) : 0;
  return windows_passed(manifest, lower(source->watermark + grace, STREAM_END));
}

static void open_gap(const struct sources *sources, struct source *source, uint64_t horizon) {
  uint64_t from = windows_passed(sources->manifest, source->watermark);
  uint64_t until = windows_before(sources->manifest, horizon);
  if (sources->manifest->paced_rows > 0 && horizon > 0) {
    from = sources->next;
    until = from + 1;
  }
  if (from >= until) {
    return;
  }
  if (source->gap_until > sources->next) {
    source->gap_until = higher(source->gap_until, until);
  } else {
    source->gap_from = from;
    source->gap_until = until;
  }
}

static void add_to(uint32_t *count, uint32_t more) {
  *count = (uint32_t)lower((uint64_t)*count + more, UINT32_MAX);
}

bool source_reject(struct source *source, const struct envelope *envelope) {
  uint64_t place = (lower(envelope->sent_at, STREAM_END - 1) << 16U) | (uint16_t)envelope->sequence;
  if (place <= source->last_rejected) {
    return false;
  }
  source->last_rejected = place;
  add_to(&source->faults.rejected, 1);
  return true;
}

bool source_accept(const struct sources *sources, struct source *source, const struct batch *batch,
                   uint64_t sent_at, uint64_t watermark, const struct events *events,
                   uint64_t *horizon) {
  bool follows_on = source_follows_on(source, batch);
  bool starts_run = source_starts_run(source, batch) && !follows_on;
  /* A source bounds its past by its own lateness, and the query may take events that are older. */
  uint64_t excess =
      minus_or_zero(sources->manifest->streams[source->stream].lateness, batch->lateness);
  *horizon =
      batch->horizon == 0 ? 0 : lower(batch->horizon + lower(excess, STREAM_END), batch->future);
  if (starts_run && source->sequence != 0) {
    /* Nothing says where the old run ended, so the host may be holding back its last batches. */
    uint64_t resumed = events->array != NULL ? (uint64_t)events->times.min + 1 : watermark;
    *horizon = higher(*horizon, higher(source->seen_until, resumed));
  }
  if (events->unusable) {
    *horizon = higher(*horizon, watermark);
  }
  bool has_gap = starts_run || (!follows_on && batch->sequence != source->sequence + 1) ||
                 (source->flags & SOURCE_UNUSABLE) != 0 || events->unusable;
  if (has_gap) {
    open_gap(sources, source, *horizon);
  }
  TEE_MemMove(source->run, batch->run, RUN_SIZE);
  source->sequence = batch->sequence;
  source->sent_at = higher(source->sent_at, sent_at);
  source->watermark = higher(source->watermark, watermark);
  source->flags = (uint8_t)((events->unusable ? SOURCE_UNUSABLE : 0) |
                            (batch->watermark == STREAM_END ? SOURCE_ENDED : 0));
  add_to(&source->faults.late, events->late);
  add_to(&source->faults.future, events->future);
  source->faults.outside =
      (uint32_t)lower((uint64_t)source->faults.outside + events->outside, MOST_OUTSIDE);
  add_to(&source->faults.unusable, events->unusable);
  add_to(&source->faults.rejected, events->is_rejected);
  if (events->array != NULL) {
    source->seen_until = higher(source->seen_until, (uint64_t)events->times.max + 1);
  }
  return has_gap;
}

static bool is_member(const struct source *source, uint64_t window) {
  return window >= source->from && window < source->until;
}

bool source_is_included(const struct sources *sources, const struct source *source,
                        uint64_t window) {
  return is_member(source, window) && window < windows_vouched(sources->manifest, source) &&
         (window < source->gap_from || window >= source->gap_until);
}

bool source_is_final(const struct sources *sources, const struct source *source, uint64_t window) {
  bool gap_may_grow_over_it = source->gap_until > sources->next && window >= source->gap_from;
  return source_is_included(sources, source, window) && !gap_may_grow_over_it;
}

bool source_is_left_out(const struct sources *sources, const struct source *source,
                        uint64_t window) {
  return is_member(source, window) && !source_is_included(sources, source, window);
}

static uint64_t windows_past_silence(const struct manifest *manifest, uint64_t watermark) {
  uint64_t silence = watermark == STREAM_END ? 0 : lower(watermark, manifest->silence);
  return windows_passed(manifest, watermark - silence);
}

struct census sources_census(const struct sources *sources, uint64_t *last) {
  uint64_t window = sources->next;
  struct census census = {0};
  for (size_t i = 0; i < sources->count; i++) {
    const struct source *source = &sources->all[i];
    uint64_t passed = windows_vouched(sources->manifest, source);
    uint64_t past_silence = windows_past_silence(sources->manifest, source->watermark);
    bool member = is_member(source, window);
    census.included += source_is_included(sources, source, window);
    census.left_out += source_is_left_out(sources, source, window);
    census.awaited += member && window >= passed && source->until == STREAM_END;
    census.past_silence += member && window < past_silence;
    census.passed += window < passed;

    const uint64_t changes[] = {source->from,      source->until, source->gap_from,
                                source->gap_until, passed,        past_silence};
    for (size_t j = 0; j < COUNT_OF(changes); j++) {
      *last = changes[j] > window ? lower(*last, changes[j] - 1) : *last;
    }
  }
  return census;
}
