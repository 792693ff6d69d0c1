/* OUTPUT and CHECKPOINT: the only way out. Worker 0 writes to consumers, and the others to it. */
#include "operations.h"

#define PART_WORDS 12288

#define FIXED_FIELDS_MAX_SIZE 1024

_Static_assert(FIXED_FIELDS_MAX_SIZE + IMPORTED_LOG_CAPACITY + AUDIT_SEGMENT_MAX_SIZE +
                       (4 * STREAM_MAX_SOURCES) + (8 * PART_WORDS) <=
                   PAYLOAD_MAX_SIZE,
               "a message fits a sealed payload");

void begin_checkpoint(struct worker *worker) {
  const struct sources *sources = &worker->sources;
  AUDIT(&worker->audit, RECORD_CHECKPOINT, sources->workers, sources->version, sources->next,
        sources->count, worker->windows.count, worker->averages_from);
  worker->checkpoint_records_due = sources->count + worker->windows.count;
}

enum stream_status stream_checkpoint(struct worker *worker, struct reader *body,
                                     struct writer *answer) {
  (void)answer;
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  REFUSE_UNLESS(worker->result.stage == STAGE_OPEN, STREAM_OUT_OF_ORDER);
  REFUSE_UNLESS(worker->references.count == 0, STREAM_UNFINISHED);
  begin_checkpoint(worker);
  return STREAM_OK;
}

static void continue_checkpoint(struct worker *worker) {
  const struct windows *windows = &worker->windows;
  while (worker->checkpoint_records_due > 0 && audit_has_room(&worker->audit)) {
    size_t due = worker->checkpoint_records_due--;
    if (due > windows->count) {
      const struct source *source =
          &worker->sources.all[worker->sources.count + windows->count - due];
      AUDIT(&worker->audit, RECORD_SOURCE, source->id, source->from, source->until,
            source->sequence, source->watermark, source->reach, source->gap_from, source->gap_until,
            source->flags, source->faults.late,
            bad_events(source->faults.future, source->faults.outside), source->faults.unusable,
            source->faults.rejected, source->faults_at_close.late,
            bad_events(source->faults_at_close.future, source->faults_at_close.outside),
            source->faults_at_close.unusable, source->faults_at_close.rejected);
    } else {
      const struct window *window = &windows->open[windows->count - due];
      AUDIT(&worker->audit, RECORD_WINDOW, window->number, window->status);
    }
  }
}

/* The rows that one message carries. */
struct slice {
  enum part part;
  uint8_t fold;
  size_t first_row;
  const int64_t *words;
  size_t word_count;
  uint32_t bound; /* How many rows it stands for, if they are veiled. */
  size_t padding; /* Bytes, in the place of those that it does not have. */
};

/* Each message to consumers costs a signature, so their rows also take what the logs leave free. */
static size_t words_that_fit(const struct worker *worker) {
  size_t unused = (IMPORTED_LOG_CAPACITY - worker->imported_log_size) +
                  audit_spare_size(&worker->audit) +
                  (4 * (STREAM_MAX_SOURCES - worker->left_out_count));
  return PART_WORDS + (worker->sources.worker == 0 ? unused / sizeof(int64_t) : 0);
}

/* How many messages there are, and how large, follows from the rows that the host has been told. */
static void take_rows(struct worker *worker, struct slice *slice) {
  const struct manifest *manifest = &worker->manifest;
  struct result *result = &worker->result;
  bool is_for_consumers = worker->sources.worker == 0;
  slice->fold = manifest->folds[result->arrays_sent];
  size_t width = manifest->nodes[is_for_consumers ? manifest->node_count - 1 : slice->fold].width;
  const struct uarray *array = result->arrays[result->arrays_sent];
  size_t rows = array == NULL ? 0 : array->rows;
  uint32_t bound = result->bounds[result->arrays_sent];
  size_t told = bound > 0 ? bound : rows;
  rows = is_for_consumers && !result_has_values(worker) ? 0 : rows;

  size_t places = lower(told - result->rows_sent, words_that_fit(worker) / width);
  slice->first_row = lower(result->rows_sent, rows);
  slice->words = array == NULL ? NULL : row_of(array, slice->first_row);
  slice->word_count = lower(places, rows - slice->first_row) * width;
  slice->bound = bound > 0 ? (uint32_t)places : 0;
  slice->padding = ((places * width) - slice->word_count) * sizeof(int64_t);
  result->rows_sent += places;
  if (result->rows_sent == told) {
    result->arrays_sent++;
    result->rows_sent = 0;
  }
}

static struct slice take_slice(struct worker *worker) {
  struct result *result = &worker->result;
  struct slice slice = {.part = PART_NONE};
  if (result->stage != STAGE_READY) {
    return slice;
  }
  if (result->array_count > 0) {
    take_rows(worker, &slice);
  }
  slice.part = result->arrays_sent < result->array_count ? PART_SOME : PART_LAST;
  if (slice.part == PART_LAST) {
    const struct summary *summary = &result->summary;
    AUDIT(&worker->audit, RECORD_EGRESS, summary->first, summary->last - summary->first,
          worker->sources.worker == 0 ? result_status(result) : summary->status,
          result->id == 0 ? 0 : audit_age(&worker->audit, result->id));
  }
  return slice;
}

static void write_summary(struct writer *writer, const struct worker *worker, unsigned status) {
  const struct summary *summary = &worker->result.summary;
  write_u64(writer, summary->first);
  write_u64(writer, summary->last);
  write_u8(writer, (uint8_t)status);
  write_u32(writer, summary->version);
  write_u64(writer, summary->late);
  write_u16(writer, (uint16_t)worker->left_out_count);
  for (size_t i = 0; i < worker->left_out_count; i++) {
    write_u32(writer, worker->left_out[i]);
  }
}

/* OUTPUT has no body, and that buffer is free until the message is sealed into it. */
static size_t flush_log(struct writer *writer, struct worker *worker) {
  _Static_assert(sizeof(worker->body) >= AUDIT_CAPACITY, "the log can be sorted there");
  return audit_flush(&worker->audit, worker->sources.worker, worker->body, writer);
}

static void write_for_worker_0(struct writer *writer, struct worker *worker,
                               const struct slice *slice) {
  (void)flush_log(writer, worker); /* It has no averages. */
  write_u8(writer, (uint8_t)slice->part);
  if (slice->part != PART_NONE) {
    const struct census *census = &worker->result.summary.census;
    write_summary(writer, worker,
                  worker->result.summary.status + (FAULT_UNIT * worker->result.fault));
    write_u32(writer, census->included);
    write_u32(writer, census->awaited);
    write_u32(writer, census->past_silence);
    write_u32(writer, census->passed);
    write_u8(writer, slice->fold);
    write_u32(writer, (uint32_t)(slice->word_count * sizeof(int64_t)));
    write_bytes(writer, BYTES((const uint8_t *)slice->words, slice->word_count * sizeof(int64_t)));
  }
  if (slice->bound > 0) {
    write_u32(writer, slice->bound);
    writer->failed |= writer_reserve(writer, slice->padding) == NULL; /* The buffer is zeros. */
  }
}

static TEE_Result write_for_consumers(struct writer *writer, struct worker *worker,
                                      struct slice *slice, uint64_t *sent_at) {
  uint64_t clock = audit_clock();
  *sent_at = worker_time(worker, clock);
  write_bytes(writer, TEXT_BYTES("PRA\x01"));
  write_bytes(writer, ARRAY_BYTES(worker->manifest_hash));
  write_bytes(writer, ARRAY_BYTES(worker->run));
  write_u64(writer, ++worker->messages_sent);
  write_bytes(writer, ARRAY_BYTES(worker->last_message_hash));
  write_u64(writer, *sent_at);
  write_u64(writer, clock);
  size_t segments = begin_bytes32(writer);
  write_bytes(writer, BYTES(worker->imported_log, worker->imported_log_size));
  worker->imported_log_size = 0;
  slice->padding += flush_log(writer, worker);
  end_bytes32(writer, segments);
  write_u8(writer, (uint8_t)slice->part);
  if (slice->part != PART_NONE) {
    write_summary(writer, worker, result_status(&worker->result));
    write_u32(writer, (uint32_t)slice->first_row);
    write_u8(writer, worker->manifest.nodes[worker->manifest.node_count - 1].width);
    write_u32(writer, (uint32_t)(slice->word_count * sizeof(int64_t)));
    uint8_t *rows = writer_reserve(writer, slice->word_count * sizeof(int64_t));
    for (size_t i = 0; rows != NULL && i < slice->word_count; i++) {
      uint64_t big_endian = __builtin_bswap64((uint64_t)slice->words[i]);
      __builtin_memcpy(rows + (i * sizeof(big_endian)), &big_endian, sizeof(big_endian));
    }
  }
  return write_signature(writer, &worker->identity, worker->last_message_hash);
}

static TEE_Result publish(struct writer *sealed, struct worker *worker, struct bytes content,
                          uint64_t sent_at) {
  const struct manifest *manifest = &worker->manifest;
  uint8_t fields[ENVELOPE_HEADER_MAX_SIZE];
  struct writer provenance = writer_of(fields, sizeof(fields));
  write_u8(&provenance, 0); /* No flags. */
  write_u8(&provenance, (uint8_t)(manifest->query.size + TEXT_BYTES(PRINCIPAL_SUFFIX).size));
  write_bytes(&provenance, manifest->query);
  write_bytes(&provenance, TEXT_BYTES(PRINCIPAL_SUFFIX));
  write_bytes(&provenance, ARRAY_BYTES(worker->run));
  write_u64(&provenance, worker->messages_sent);
  write_u64(&provenance, sent_at);
  write_u64(&provenance, 0); /* No expiry. */
  struct hello_key *key = &worker->keys[(worker->hello_count - 1) % STREAM_MAX_KEYS];
  const struct envelope_destination relay = {LEG_UP, key->id, key->secret, &key->up};
  return write_envelope(sealed, &worker->aead, &relay, manifest->output_topic_field,
                        BYTES(fields, provenance.size), content);
}

static TEE_Result write_message(struct writer *sealed, struct worker *worker, struct slice *slice) {
  struct writer writer = writer_of(worker->content + CONTENT_PREFIX_SIZE, PAYLOAD_MAX_SIZE);
  TEE_Result result = TEE_SUCCESS;
  if (worker->sources.worker != 0) {
    write_for_worker_0(&writer, worker, slice);
    result = write_partial(sealed, worker, BYTES(writer.buffer, writer.size));
  } else {
    uint64_t sent_at = 0;
    result = write_for_consumers(&writer, worker, slice, &sent_at);
    if (result == TEE_SUCCESS) {
      result = publish(sealed, worker, content_around(worker->content, writer.size, slice->padding),
                       sent_at);
    }
  }
  wipe(worker->content, CONTENT_PREFIX_SIZE + writer.size);
  return result;
}

enum stream_status stream_output(struct worker *worker, struct reader *body,
                                 struct writer *answer) {
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  REFUSE_UNLESS(worker->sources.worker != 0 || worker->hello_count > 0, STREAM_OUT_OF_ORDER);
  continue_checkpoint(worker);
  struct slice slice = take_slice(worker);
  /* In private memory: the host could alter ciphertext in shared memory before it is tagged. */
  struct writer sealed = writer_of(worker->body, STREAM_MAX_OUTPUT_SIZE - 1);
  worker->is_broken = write_message(&sealed, worker, &slice) != TEE_SUCCESS;
  REFUSE_UNLESS(!worker->is_broken, STREAM_INTERNAL);
  if (slice.part == PART_LAST) {
    finish_result(worker);
  }
  write_u8(answer, slice.part == PART_SOME || worker->checkpoint_records_due > 0);
  write_bytes(answer, BYTES(sealed.buffer, sealed.size));
  return STREAM_OK;
}
