/*
 * SAVE and LOAD: a worker's state in sealed chunks, for a later instance.
 *
 * The host can load any snapshot any number of times. That gains it nothing over feeding the same
 * batches again, since a snapshot holds each source's sequence with the events that it covers.
 *
 * The veiled uArrays come last, and are padded to a size that follows from their bounds.
 */
#include "operations.h"
#include "veil.h"

/* Version 1 has nothing veiled, no hash key and no events out of range. */
#define NEWEST_VERSION 2
#define CHUNK_MAX_SIZE 0x3F000
#define ITEM_MAX_SIZE 256 /* But for WORDS, which takes what room there is. */

#define ARRAY_HEADERS_SIZE 16 /* Of its own item and of its first WORDS. */

enum item {
  ITEM_PADDING = 0, /* To the end of the chunk. */
  ITEM_HEAD = 1,
  ITEM_SOURCE = 2,
  ITEM_WINDOW = 3,
  ITEM_PIECE = 4, /* Of the last window. */
  ITEM_AVERAGES = 5,
  ITEM_WORDS = 6, /* Of the last piece or averages. */
};

static void write_faults(struct writer *writer, const struct faults *faults) {
  write_u32(writer, faults->late);
  write_u32(writer, faults->future);
  write_u32(writer, faults->outside);
  write_u32(writer, faults->unusable);
  write_u32(writer, faults->rejected);
}

static void read_faults(struct reader *reader, uint8_t version, struct faults *faults) {
  faults->late = read_u32(reader);
  faults->future = read_u32(reader);
  faults->outside = version >= 2 ? read_u32(reader) : 0;
  faults->unusable = read_u32(reader);
  faults->rejected = read_u32(reader);
}

static void write_source(struct writer *writer, const struct source *source) {
  write_u32(writer, source->id);
  write_u8(writer, source->stream);
  write_u8(writer, source->flags);
  write_u8(writer, source->principal_size);
  write_bytes(writer, BYTES(source->principal, source->principal_size));
  write_bytes(writer, ARRAY_BYTES(source->run));
  const uint64_t numbers[] = {source->sequence,     source->sent_at,  source->watermark,
                              source->seen_until,   source->from,     source->until,
                              source->reach,        source->gap_from, source->gap_until,
                              source->last_rejected};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    write_u64(writer, numbers[i]);
  }
  write_faults(writer, &source->faults);
  write_faults(writer, &source->faults_at_close);
  write_u8(writer, source->lag);
}

static void read_source(struct reader *reader, uint8_t version, struct sources *sources) {
  struct source source = {.id = read_u32(reader)};
  source.stream = read_u8(reader);
  source.flags = read_u8(reader);
  struct bytes principal = read_name(reader);
  struct bytes run = read_bytes(reader, RUN_SIZE);
  uint64_t *const numbers[] = {&source.sequence,     &source.sent_at,  &source.watermark,
                               &source.seen_until,   &source.from,     &source.until,
                               &source.reach,        &source.gap_from, &source.gap_until,
                               &source.last_rejected};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    *numbers[i] = read_u64(reader);
  }
  read_faults(reader, version, &source.faults);
  read_faults(reader, version, &source.faults_at_close);
  source.lag = version >= 2 ? read_u8(reader) : 0;
  reader_require(reader, sources->count < STREAM_MAX_SOURCES &&
                             source.stream < sources->manifest->stream_count);
  if (!reader->failed) {
    source.principal_size = (uint8_t)principal.size;
    TEE_MemMove(source.principal, principal.data, principal.size);
    TEE_MemMove(source.run, run.data, RUN_SIZE);
    sources->all[sources->count++] = source;
  }
}

static void announce(struct writer *writer, struct transfer *transfer, enum item item, uint8_t node,
                     struct uarray *array) {
  write_u8(writer, (uint8_t)item);
  write_u8(writer, node);
  write_u8(writer, array->is_veiled);
  write_u32(writer, item == ITEM_PIECE ? array->owner : SHARED);
  write_u32(writer, array->rows);
  transfer->array = array;
  transfer->words_due = words_in(array);
}

static int64_t *next_words(const struct transfer *transfer) {
  return row_of(transfer->array, transfer->array->rows) - transfer->words_due;
}

static void write_head(struct writer *writer, const struct worker *worker) {
  write_u8(writer, ITEM_HEAD);
  write_u32(writer, worker->sources.version);
  write_u32(writer, worker->sources.next_id);
  write_u64(writer, worker->sources.next);
  write_u64(writer, worker->late);
  write_u64(writer, worker->averages_from);
  write_u64(writer, worker->workspace.hash_key.seed);
  write_u64(writer, worker->workspace.hash_key.multiplier);
  write_u8(writer, worker->workspace.arena.has_veiled);
  write_u8(writer, worker->has_lost_averages);
  for (size_t i = 0; i < worker->manifest.node_count; i++) {
    write_u32(writer, worker->average_bounds[i]);
  }
}

static void write_window(struct writer *writer, const struct window *window) {
  write_u8(writer, ITEM_WINDOW);
  write_u64(writer, window->number);
  write_u8(writer, (uint8_t)window->status);
  write_u8(writer, (uint8_t)window->fault);
  write_u64(writer, window->carries);
  for (size_t i = 0; i < WINDOW_BOUNDS; i++) {
    write_u32(writer, window->bounds[i]);
  }
}

/* Returns false once this pass, over what is veiled or what is not, has nothing more. */
static bool write_item(struct writer *writer, struct worker *worker) {
  struct transfer *transfer = &worker->transfer;
  if (transfer->words_due > 0) {
    size_t room = (writer->capacity - writer->size - 1 - sizeof(uint32_t)) / sizeof(int64_t);
    size_t size = lower(transfer->words_due, room) * sizeof(int64_t);
    write_u8(writer, ITEM_WORDS);
    write_u32(writer, (uint32_t)size);
    write_bytes(writer, BYTES((const uint8_t *)next_words(transfer), size));
    transfer->words_due -= size / sizeof(int64_t);
  } else if (transfer->sources < worker->sources.count) {
    write_u8(writer, ITEM_SOURCE);
    write_source(writer, &worker->sources.all[transfer->sources++]);
  } else if (transfer->next_piece != NULL) {
    announce(writer, transfer, ITEM_PIECE, transfer->next_piece->node, transfer->next_piece);
    transfer->next_piece = transfer->next_piece->link;
  } else if (transfer->windows < worker->windows.count) {
    const struct window *window = &worker->windows.open[transfer->windows++];
    transfer->next_piece = transfer->is_at_veiled ? window->veiled : window->pieces;
    if (!transfer->is_at_veiled || window->veiled != NULL) {
      write_window(writer, window);
    }
  } else if (transfer->nodes < STREAM_MAX_NODES) {
    struct uarray *averages = worker->averages[transfer->nodes];
    if (averages != NULL && averages->is_veiled == transfer->is_at_veiled) {
      announce(writer, transfer, ITEM_AVERAGES, (uint8_t)transfer->nodes, averages);
    }
    transfer->nodes++;
  } else {
    return false;
  }
  return true;
}

/* The most that a window's veiled pieces can take. It is lost if they are beyond their bounds. */
static uint64_t size_of_veiled_window(struct worker *worker, const struct window *window) {
  const struct manifest *manifest = &worker->manifest;
  uint64_t most = 0;
  for (size_t place = 0; place < manifest->fold_count; place++) {
    size_t row_size = manifest->nodes[manifest->folds[place]].width * sizeof(int64_t);
    most += veil_rows(worker, window, place) * (ARRAY_HEADERS_SIZE + row_size);
  }
  uint64_t size = 0;
  for (const struct uarray *piece = window->veiled; piece != NULL; piece = piece->link) {
    size += ARRAY_HEADERS_SIZE + (words_in(piece) * sizeof(int64_t));
  }
  if (size > most) {
    veil_lose(worker, window->number);
  }
  return most;
}

static uint64_t size_of_veiled(struct worker *worker) {
  uint64_t arrays = 0;
  uint64_t windows = 0;
  for (size_t i = 0; i < worker->windows.count; i++) {
    arrays += size_of_veiled_window(worker, &worker->windows.open[i]);
    windows += window_is_veiled(&worker->windows.open[i]) ? ITEM_MAX_SIZE : 0;
  }
  for (size_t i = 0; i < worker->manifest.node_count; i++) {
    uint64_t words = (uint64_t)worker->average_bounds[i] * worker->manifest.nodes[i].state_width;
    arrays += words == 0 ? 0 : ARRAY_HEADERS_SIZE + (words * sizeof(int64_t));
  }
  /* A uArray's headers are smaller than its descriptor. The end of each chunk may go unused. */
  uint64_t size = lower(arrays, worker->workspace.arena.usage.size) + windows;
  return size == 0 ? 0 : size + (((size / CHUNK_MAX_SIZE) + 3) * 2 * ITEM_MAX_SIZE);
}

/* Returns whether another chunk must follow. */
static bool write_chunk(struct writer *writer, struct worker *worker) {
  struct transfer *transfer = &worker->transfer;
  while (!transfer->is_at_veiled && writer_has_room(writer, ITEM_MAX_SIZE)) {
    if (!write_item(writer, worker)) {
      transfer->is_at_veiled = true;
      transfer->windows = transfer->nodes = 0;
    }
  }
  if (!transfer->is_at_veiled) {
    return true;
  }
  writer->capacity = lower(writer->capacity, writer->size + transfer->veiled_due);
  transfer->veiled_due -= writer->capacity - writer->size;
  for (bool more = true; more && writer_has_room(writer, ITEM_MAX_SIZE);) {
    more = write_item(writer, worker);
  }
  writer->size = writer->capacity; /* The buffer is zeros. */
  return transfer->veiled_due > 0;
}

static enum stream_status begin(struct worker *worker, enum transfer_stage stage,
                                const uint8_t salt[SALT_SIZE]) {
  struct transfer *transfer = &worker->transfer;
  *transfer = (struct transfer){.stage = TRANSFER_NONE};
  TEE_MemMove(transfer->salt, salt, SALT_SIZE);
  PASS(status_of(snapshot_key(&worker->sealing, salt, worker->manifest_hash, worker->sources.worker,
                              worker->sources.workers, transfer->key)));
  transfer->stage = stage;
  return STREAM_OK;
}

/* Another worker's rows or word would count again when that worker closes the window anew. */
static bool holds_partials(const struct worker *worker) {
  bool holds = worker->has_imported_rows;
  for (size_t i = 0; i < STREAM_MAX_WORKERS; i++) {
    holds |= worker->channels[i].has_summary;
  }
  return holds;
}

static TEE_Result seal_chunk(struct writer *sealed, struct worker *worker, struct bytes plaintext,
                             bool more) {
  struct transfer *transfer = &worker->transfer;
  write_bytes(sealed, TEXT_BYTES("PRS\x02"));
  write_bytes(sealed, ARRAY_BYTES(transfer->salt));
  write_u8(sealed, more);
  struct aead_context context =
      numbered_context(transfer->key, ++transfer->chunks, BYTES(sealed->buffer, sealed->size));
  uint8_t *ciphertext = writer_reserve(sealed, plaintext.size + AEAD_TAG_SIZE);
  return ciphertext == NULL ? TEE_ERROR_GENERIC
                            : aead_seal(&worker->aead, &context, plaintext, ciphertext);
}

enum stream_status stream_save(struct worker *worker, struct reader *body, struct writer *answer) {
  struct transfer *transfer = &worker->transfer;
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  struct writer writer = writer_of(worker->content, CHUNK_MAX_SIZE);
  if (transfer->stage != TRANSFER_SAVING) {
    REFUSE_UNLESS(transfer->stage == TRANSFER_NONE && worker->result.stage == STAGE_OPEN &&
                      !holds_partials(worker),
                  STREAM_OUT_OF_ORDER);
    REFUSE_UNLESS(worker->references.count == 0, STREAM_UNFINISHED);
    uint8_t salt[SALT_SIZE];
    TEE_GenerateRandom(salt, SALT_SIZE);
    PASS(begin(worker, TRANSFER_SAVING, salt));
    transfer->veiled_due = size_of_veiled(worker);
    write_head(&writer, worker);
  }
  bool more = write_chunk(&writer, worker);
  /* In private memory: the host could alter ciphertext in shared memory before it is tagged. */
  struct writer sealed = writer_of(worker->body, STREAM_MAX_OUTPUT_SIZE - 1);
  TEE_Result result = seal_chunk(&sealed, worker, BYTES(writer.buffer, writer.size), more);
  wipe(writer.buffer, writer.size);
  transfer->stage = more && result == TEE_SUCCESS ? TRANSFER_SAVING : TRANSFER_NONE;
  PASS(status_of(result));
  write_u8(answer, more);
  write_bytes(answer, BYTES(sealed.buffer, sealed.size));
  return STREAM_OK;
}

static void read_window(struct reader *reader, struct worker *worker) {
  struct windows *windows = &worker->windows;
  uint64_t number = read_u64(reader);
  uint8_t status = read_u8(reader);
  bool has_veil = worker->transfer.version >= 2;
  uint8_t fault = has_veil ? read_u8(reader) : 0;
  reader_require(reader, number >= windows->sources->next && number < STREAM_END &&
                             status <= WINDOW_TOO_LARGE && fault <= WINDOW_TOO_LARGE &&
                             windows_can_open(windows, number));
  if (!reader->failed) {
    struct window *window = windows_open(windows, number);
    window->status = (enum window_status)status;
    window->fault = (enum window_status)fault;
    window->carries = has_veil ? read_u64(reader) : 0;
    for (size_t i = 0; has_veil && i < WINDOW_BOUNDS; i++) {
      window->bounds[i] = read_u32(reader);
    }
    worker->transfer.window = number;
  }
}

/* Makes the uArray that the next WORDS fill. False if it has no room, and the host may know that.
 */
static bool read_array(struct reader *reader, struct worker *worker, enum item item) {
  struct transfer *transfer = &worker->transfer;
  uint8_t node = read_u8(reader);
  bool is_veiled = transfer->version >= 2 && read_u8(reader) != 0;
  uint32_t owner = read_u32(reader);
  uint32_t rows = read_u32(reader);
  reader_require(reader, node < worker->manifest.node_count);
  const struct node *step = &worker->manifest.nodes[reader->failed ? 0 : node];
  struct window *window = windows_find(&worker->windows, transfer->window);
  reader_require(reader, item == ITEM_PIECE
                             ? step->phase == PHASE_FOLD && window != NULL
                             : step->state_width > 0 && worker->averages[node] == NULL &&
                                   is_veiled == (worker->average_bounds[node] > 0));
  if (reader->failed) {
    return true;
  }
  struct arena *arena = &worker->workspace.arena;
  size_t width = item == ITEM_PIECE ? step->width : step->state_width;
  arena_veil(arena, is_veiled);
  struct uarray *array = arena_open(arena, AS_STATE, rows, width);
  arena_veil(arena, false);
  transfer->array = array;
  transfer->words_due = rows * width;
  if (array != NULL) {
    arena_produce(arena, array, rows);
  }
  if (item == ITEM_AVERAGES) {
    worker->averages[node] = array;
    worker->has_lost_averages |= array == NULL;
  } else if (array != NULL) {
    windows_push(window, array, node, owner);
  } else {
    veil_lose(worker, transfer->window);
  }
  return array != NULL || is_veiled;
}

static void read_words(struct reader *reader, struct transfer *transfer) {
  struct bytes words = read_bytes32(reader);
  size_t count = words.size / sizeof(int64_t);
  reader_require(reader, count >= 1 && count <= transfer->words_due);
  if (!reader->failed) {
    if (transfer->array != NULL) {
      TEE_MemMove(next_words(transfer), words.data, count * sizeof(int64_t));
    }
    transfer->words_due -= count;
  }
}

static void read_head(struct reader *reader, struct worker *worker) {
  struct sources *sources = &worker->sources;
  sources->count = 0;
  uint32_t version = read_u32(reader);
  /* The table is that of START's membership, and must not pass for a later one's. */
  reader_require(reader, worker->table.room == NULL || version == sources->version);
  sources->version = version;
  sources->next_id = read_u32(reader);
  sources->next = read_u63(reader);
  worker->late = read_u63(reader);
  worker->averages_from = read_u63(reader);
  worker->sessions_until = worker->sources.next + worker->manifest.lingering;
  if (worker->transfer.version == 1) {
    return;
  }
  worker->workspace.hash_key.seed = read_u64(reader);
  worker->workspace.hash_key.multiplier = read_u64(reader);
  worker->workspace.arena.has_veiled |= read_u8(reader) != 0;
  worker->has_lost_averages = read_u8(reader) != 0;
  for (size_t i = 0; i < worker->manifest.node_count; i++) {
    worker->average_bounds[i] = read_u32(reader);
  }
}

static enum stream_status read_items(struct worker *worker, struct bytes plaintext) {
  struct reader reader = reader_of(plaintext);
  while (!reader.failed && !reader_finish(&reader)) {
    uint8_t item = read_u8(&reader);
    reader_require(&reader,
                   worker->transfer.words_due == 0 || item == ITEM_WORDS || item == ITEM_PADDING);
    if (item == ITEM_PADDING) {
      read_rest(&reader);
    } else if (item == ITEM_HEAD && worker->windows.count == 0) {
      read_head(&reader, worker);
    } else if (item == ITEM_SOURCE) {
      read_source(&reader, worker->transfer.version, &worker->sources);
    } else if (item == ITEM_WINDOW) {
      read_window(&reader, worker);
    } else if (item == ITEM_PIECE || item == ITEM_AVERAGES) {
      REFUSE_UNLESS(read_array(&reader, worker, (enum item)item), STREAM_NO_MEMORY);
    } else {
      reader_require(&reader, item == ITEM_WORDS);
      read_words(&reader, &worker->transfer);
    }
  }
  return reader.failed ? STREAM_MALFORMED : STREAM_OK;
}

static enum stream_status take_chunk(struct worker *worker, struct bytes header,
                                     struct bytes ciphertext) {
  struct transfer *transfer = &worker->transfer;
  struct aead_context context = numbered_context(transfer->key, ++transfer->chunks, header);
  PASS(status_of(aead_open(&worker->aead, &context, ciphertext, worker->content)));
  size_t size = ciphertext.size - AEAD_TAG_SIZE;
  enum stream_status status = read_items(worker, BYTES(worker->content, size));
  wipe(worker->content, size);
  return status;
}

enum stream_status stream_load(struct worker *worker, struct reader *body, struct writer *answer) {
  (void)answer;
  struct transfer *transfer = &worker->transfer;
  uint8_t version = 0;
  struct reader reader = reader_of_versions(read_rest(body), 'S', NEWEST_VERSION, &version);
  const uint8_t *salt = read_bytes(&reader, SALT_SIZE).data;
  bool more = read_u8(&reader) != 0;
  struct bytes header = reader_since(&reader, 0);
  struct bytes ciphertext = read_rest(&reader);
  REFUSE_UNLESS(reader_finish(&reader) && ciphertext.size >= AEAD_TAG_SIZE &&
                    ciphertext.size <= CHUNK_MAX_SIZE + AEAD_TAG_SIZE,
                STREAM_MALFORMED);
  if (transfer->stage != TRANSFER_LOADING) {
    /* All that changes a worker shows in its logs, so with only START there it is as new. */
    REFUSE_UNLESS(transfer->stage == TRANSFER_NONE && transfer->chunks == 0 &&
                      worker->audit.segments_written == 0 && worker->audit.record_count == 1 &&
                      worker->imported_log_size == 0,
                  STREAM_OUT_OF_ORDER);
    PASS(begin(worker, TRANSFER_LOADING, salt));
  }
  /* Half a snapshot has sequences without their events, so nothing works after a failure. */
  transfer->stage = TRANSFER_FAILED;
  transfer->version = version;
  PASS(take_chunk(worker, header, ciphertext));
  REFUSE_UNLESS(more || transfer->words_due == 0, STREAM_MALFORMED);
  transfer->stage = more ? TRANSFER_LOADING : TRANSFER_NONE;
  if (!more) {
    audit_discard(&worker->audit);
    begin_checkpoint(worker);
  }
  return STREAM_OK;
}
