/* The sealed way from the other workers to worker 0, and IMPORT at its end. */
#include "operations.h"
#include "veil.h"

/* A partial's plaintext. */
struct partial {
  struct bytes log_segment; /* With its length. */
  enum part part;
  struct summary summary;
  struct bytes left_out;
  enum window_status fault;
  uint8_t fold;
  struct bytes rows;
  uint32_t bound; /* On the rows if they are veiled, or 0. */
};

TEE_Result write_partial(struct writer *writer, struct worker *worker, struct bytes plaintext) {
  struct channel *own = &worker->channels[worker->sources.worker];
  write_bytes(writer, TEXT_BYTES("PRP\x01"));
  write_u8(writer, worker->sources.worker);
  write_bytes(writer, ARRAY_BYTES(own->salt));
  write_u64(writer, ++own->count);
  struct aead_context context =
      numbered_context(own->key, own->count, BYTES(writer->buffer, writer->size));
  uint8_t *ciphertext = writer_reserve(writer, plaintext.size + AEAD_TAG_SIZE);
  return ciphertext == NULL ? TEE_ERROR_GENERIC
                            : aead_seal(&worker->aead, &context, plaintext, ciphertext);
}

static void read_summary(struct reader *reader, struct partial *partial) {
  struct summary *summary = &partial->summary;
  summary->first = read_u64(reader);
  summary->last = read_u64(reader);
  uint8_t both = read_u8(reader);
  unsigned status = both % FAULT_UNIT;
  unsigned fault = both / FAULT_UNIT;
  reader_require(reader, summary->first <= summary->last && status <= WINDOW_TOO_LARGE &&
                             fault <= WINDOW_TOO_LARGE);
  partial->fault = (enum window_status)fault;
  summary->status = (enum window_status)status;
  summary->version = read_u32(reader);
  summary->late = read_u64(reader);
  summary->census.left_out = read_u16(reader);
  partial->left_out = read_bytes(reader, summary->census.left_out * sizeof(uint32_t));
  summary->census.included = read_u32(reader);
  summary->census.awaited = read_u32(reader);
  summary->census.past_silence = read_u32(reader);
  summary->census.passed = read_u32(reader);
}

static bool partial_parse(struct bytes plaintext, const struct manifest *manifest,
                          struct partial *partial) {
  struct reader reader = reader_of(plaintext);
  reader_require(&reader, read_bytes32(&reader).size <= AUDIT_SEGMENT_MAX_SIZE);
  *partial = (struct partial){.log_segment = reader_since(&reader, 0)};
  uint8_t part = read_u8(&reader);
  reader_require(&reader, part <= PART_LAST);
  partial->part = (enum part)part;
  if (part != PART_NONE) {
    read_summary(&reader, partial);
    partial->fold = read_u8(&reader);
    partial->rows = read_bytes32(&reader);
    partial->bound = reader_finish(&reader) ? 0 : read_u32(&reader);
    read_rest(&reader); /* The padding. */
  }
  if (partial->fold == 0) {
    return reader_finish(&reader) && partial->rows.size == 0;
  }
  return reader_finish(&reader) && partial->fold < manifest->node_count &&
         manifest->nodes[partial->fold].phase == PHASE_FOLD &&
         partial->rows.size % (manifest->nodes[partial->fold].width * sizeof(int64_t)) == 0;
}

/* False if the arena has no room. */
static bool add_piece(struct worker *worker, const struct partial *partial) {
  struct arena *arena = &worker->workspace.arena;
  size_t width = worker->manifest.nodes[partial->fold].width;
  struct uarray *piece =
      arena_open(arena, AS_STATE, partial->rows.size / sizeof(int64_t) / width, width);
  if (piece == NULL) {
    return false;
  }
  TEE_MemMove(piece->words, partial->rows.data, partial->rows.size);
  arena_produce(arena, piece, piece->rows);
  windows_add(&worker->windows, windows_open(&worker->windows, worker->sources.next), partial->fold,
              SHARED, piece);
  return true;
}

static enum stream_status take_rows(struct worker *worker, const struct partial *partial) {
  uint64_t next = worker->sources.next;
  const struct window *window = windows_find(&worker->windows, next);
  if (partial->fold == 0 || (window != NULL && window->status != WINDOW_COMPLETE)) {
    return STREAM_OK;
  }
  REFUSE_UNLESS(windows_can_open(&worker->windows, next), STREAM_NO_MEMORY);
  if (partial->bound == 0) {
    REFUSE_UNLESS(add_piece(worker, partial), STREAM_NO_MEMORY);
  } else {
    arena_veil(&worker->workspace.arena, true);
    while (*veil_fault(worker, next) != WINDOW_TOO_LARGE && !add_piece(worker, partial)) {
      if (!veil_lose_heaviest(worker)) {
        veil_lose(worker, next);
      }
    }
    arena_veil(&worker->workspace.arena, false);
    window_add_bound(windows_open(&worker->windows, next),
                     worker->manifest.nodes[partial->fold].place, partial->bound);
  }
  worker->has_imported_rows = true;
  note_fault(veil_fault(worker, next), partial->fault);
  return STREAM_OK;
}

static void take_summary(struct worker *worker, uint8_t sender, const struct partial *partial) {
  struct channel *channel = &worker->channels[sender];
  channel->has_summary = true;
  channel->summary = partial->summary;
  struct reader ids = reader_of(partial->left_out);
  while (!reader_finish(&ids) && worker->left_out_count < STREAM_MAX_SOURCES) {
    worker->left_out[worker->left_out_count++] = read_u32(&ids);
  }
  if (!reader_finish(&ids)) {
    channel->summary.status = WINDOW_INCOMPLETE;
  }
  AUDIT(&worker->audit, RECORD_IMPORT, sender, channel->summary.first,
        channel->summary.last - channel->summary.first);
}

/* One summary from each worker covers each window, and each source has one worker. */
static enum stream_status take_partial(struct worker *worker, uint8_t sender,
                                       struct bytes plaintext) {
  struct partial partial;
  REFUSE_UNLESS(partial_parse(plaintext, &worker->manifest, &partial), STREAM_MALFORMED);
  REFUSE_UNLESS(partial.part == PART_NONE ||
                    (worker->result.stage == STAGE_OPEN && !worker->channels[sender].has_summary &&
                     partial.summary.first == worker->sources.next),
                STREAM_OUT_OF_ORDER);
  REFUSE_UNLESS(partial.log_segment.size <= IMPORTED_LOG_CAPACITY - worker->imported_log_size,
                STREAM_LOG_FULL);
  PASS(take_rows(worker, &partial));
  TEE_MemMove(worker->imported_log + worker->imported_log_size, partial.log_segment.data,
              partial.log_segment.size);
  worker->imported_log_size += partial.log_segment.size;
  if (partial.part == PART_LAST) {
    take_summary(worker, sender, &partial);
  }
  return STREAM_OK;
}

enum stream_status stream_import(struct worker *worker, struct reader *body,
                                 struct writer *answer) {
  (void)answer;
  struct reader reader = reader_of_object(read_rest(body), 'P');
  uint8_t sender = read_u8(&reader);
  const uint8_t *salt = read_bytes(&reader, SALT_SIZE).data;
  uint64_t index = read_u64(&reader);
  struct bytes header = reader_since(&reader, 0);
  struct bytes ciphertext = read_rest(&reader);
  REFUSE_UNLESS(reader_finish(&reader) && sender >= 1 && sender < worker->sources.workers &&
                    ciphertext.size >= AEAD_TAG_SIZE && ciphertext.size <= CONTENT_MAX_SIZE,
                STREAM_MALFORMED);
  struct channel *channel = &worker->channels[sender];
  REFUSE_UNLESS(worker->sources.worker == 0 && index == channel->count + 1, STREAM_OUT_OF_ORDER);
  /* The first partial that is taken fixes the key, and with it the instance. */
  if (channel->count == 0) {
    PASS(status_of(partial_key(&worker->sealing, salt, worker->manifest_hash, worker->run,
                               worker->sources.workers, channel->key)));
  }
  struct aead_context context = numbered_context(channel->key, index, header);
  PASS(status_of(aead_open(&worker->aead, &context, ciphertext, worker->content)));
  size_t size = ciphertext.size - AEAD_TAG_SIZE;
  enum stream_status status = take_partial(worker, sender, BYTES(worker->content, size));
  wipe(worker->content, size);
  channel->count += status == STREAM_OK;
  return status;
}
