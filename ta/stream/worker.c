/* A worker's life, and the framing of its calls. */
#include "operations.h"
#include "veil.h"

#define COUNT_SIZE 2
#define ANSWER_HEADER_SIZE 5 /* The status, and the length of the body. */
#define FREE_BYTES_SIZE 4

_Static_assert(sizeof(struct worker) + 0x4000 <= STREAM_HEAP_OVERHEAD, "the heap holds the arena");

/* What an operation needs before it may run. */
#define STARTED 1U
#define LOG_ROOM 2U
#define NO_CHECKPOINT 4U
#define NO_TRANSFER 8U
#define RECORDED (STARTED | LOG_ROOM | NO_CHECKPOINT | NO_TRANSFER)

/*
 * Lets a source's batches follow each other in one call. The next may come only if none before it
 * must come again, which would open a gap, and while the arena is nearly empty: otherwise it could
 * take the room that a window needs to close. Nor may it follow one that has passed a window, as
 * windows would open faster than they can close. The host could learn all that by ending the call.
 */
static enum stream_status stream_proceed(struct worker *worker, struct reader *body,
                                         struct writer *answer) {
  (void)answer;
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  uint32_t size = worker->workspace.arena.usage.size;
  worker->skips_rest = worker->may_not_proceed || worker->references.count > 0 ||
                       veil_account(worker) < size - (size / STREAM_PROCEED_SHARE);
  return worker->skips_rest ? STREAM_SKIPPED : STREAM_OK;
}

static const struct operation {
  stream_handler *handler;
  unsigned needs;
  size_t answer_size;
} OPERATIONS[] = {
    [STREAM_OP_IDENTITY] = {stream_identity, 0, ED25519_KEY_SIZE + WRAPPED_IDENTITY_SIZE},
    [STREAM_OP_START] = {stream_start, 0, RUN_SIZE},
    [STREAM_OP_HELLO] = {stream_hello, STARTED, 0}, /* It checks the room itself. */
    [STREAM_OP_MEMBERSHIP] = {stream_membership, RECORDED, 0},
    [STREAM_OP_INGEST] = {stream_ingest, RECORDED, 37},
    [STREAM_OP_SEGMENT] = {stream_segment, RECORDED, 25},
    [STREAM_OP_RUN] = {stream_run, RECORDED, 8},
    [STREAM_OP_CLOSE] = {stream_close, RECORDED, 18 + (8 * STREAM_MAX_FOLDS)},
    [STREAM_OP_RESULT] = {stream_result, STARTED | NO_CHECKPOINT, 0},
    [STREAM_OP_OUTPUT] = {stream_output, STARTED | NO_TRANSFER, STREAM_MAX_OUTPUT_SIZE},
    [STREAM_OP_IMPORT] = {stream_import, RECORDED, 0},
    [STREAM_OP_ABANDON] = {stream_abandon, RECORDED, 0},
    [STREAM_OP_CHECKPOINT] = {stream_checkpoint, RECORDED, 0},
    [STREAM_OP_USAGE] = {stream_usage, STARTED, 24},
    [STREAM_OP_SAVE] = {stream_save, STARTED | NO_CHECKPOINT, STREAM_MAX_OUTPUT_SIZE},
    [STREAM_OP_LOAD] = {stream_load, STARTED | NO_CHECKPOINT, 0},
    [STREAM_OP_GIVE_UP] = {stream_give_up, RECORDED, 18 + (8 * STREAM_MAX_FOLDS)},
    [STREAM_OP_PROCEED] = {stream_proceed, STARTED, 0},
};

TEE_Result worker_create(const uint8_t root_key[ED25519_KEY_SIZE], struct worker **worker) {
  struct worker *created = TEE_Malloc(sizeof(*created), TEE_MALLOC_FILL_ZERO);
  if (created == NULL) {
    return TEE_ERROR_OUT_OF_MEMORY;
  }
  /* One copy, so that the root that the keys derive from is the root that is trusted. */
  TEE_MemMove(created->root.public_key, root_key, ED25519_KEY_SIZE);
  created->workspace.kernels = best_kernels();
  TEE_GenerateRandom(&created->workspace.hash_key, sizeof(struct hash_key));
  created->workspace.hash_key.multiplier |= 1U;
  created->sources.manifest = &created->manifest;
  created->windows.workspace = &created->workspace;
  created->windows.sources = &created->sources;
  created->audit.next_id = 1;
  TEE_Result result = aead_create(&created->aead);
  if (result == TEE_SUCCESS) {
    result = sealing_derive(&created->sealing, created->root.public_key);
  }
  if (result == TEE_SUCCESS) {
    *worker = created;
  } else {
    worker_destroy(created);
  }
  return result;
}

void worker_destroy(struct worker *worker) {
  aead_destroy(&worker->aead);
  arena_destroy(&worker->workspace.arena);
  wipe(worker, sizeof(*worker));
  TEE_Free(worker);
}

/* Each byte is fetched once: the framing here, and a body just before it runs. Gives the count, or
 * 0. */
static uint16_t read_framing(struct bytes request, struct pending_operation *operations) {
  struct reader reader = reader_of(request);
  reader_require(&reader, read_u8(&reader) == STREAM_CALL_VERSION);
  uint16_t count = read_u16(&reader);
  if (count > STREAM_MAX_OPERATIONS) {
    return 0;
  }
  for (size_t i = 0; i < count; i++) {
    operations[i] = (struct pending_operation){.code = read_u8(&reader)};
    operations[i].shared_body = read_bytes32(&reader);
  }
  return reader_finish(&reader) ? count : 0;
}

static enum stream_status run(struct worker *worker, const struct pending_operation *pending,
                              struct writer *answer) {
  REFUSE_UNLESS(!worker->skips_rest, STREAM_SKIPPED);
  size_t size = pending->shared_body.size;
  REFUSE_UNLESS(pending->code < COUNT_OF(OPERATIONS) && OPERATIONS[pending->code].handler != NULL &&
                    size <= STREAM_MAX_BODY_SIZE,
                STREAM_MALFORMED);
  const struct operation *operation = &OPERATIONS[pending->code];
  REFUSE_UNLESS(!worker->is_broken, STREAM_INTERNAL);
  REFUSE_UNLESS(!(operation->needs & STARTED) || worker->is_started, STREAM_OUT_OF_ORDER);
  REFUSE_UNLESS(!(operation->needs & NO_CHECKPOINT) || worker->checkpoint_records_due == 0,
                STREAM_OUT_OF_ORDER);
  REFUSE_UNLESS(!(operation->needs & NO_TRANSFER) || worker->transfer.stage == TRANSFER_NONE,
                STREAM_OUT_OF_ORDER);
  REFUSE_UNLESS(!(operation->needs & LOG_ROOM) || audit_has_room(&worker->audit), STREAM_LOG_FULL);
  REFUSE_UNLESS(writer_has_room(answer, operation->answer_size), STREAM_NO_SPACE);
  uint8_t *copy = worker->body + STREAM_MAX_BODY_SIZE - size;
  TEE_MemMove(copy, pending->shared_body.data, size);
  struct reader body = reader_of(BYTES(copy, size));
  return operation->handler(worker, &body, answer);
}

TEE_Result worker_call(struct worker *worker, struct bytes request, uint8_t *response,
                       size_t *response_size) {
  size_t capacity = lower(*response_size, STREAM_MAX_CALL_SIZE);
  *response_size = 0;
  if (request.size > STREAM_MAX_CALL_SIZE) {
    return TEE_ERROR_EXCESS_DATA;
  }
  uint16_t count = read_framing(request, worker->operations);
  if (count == 0) {
    return TEE_ERROR_BAD_FORMAT;
  }
  size_t framing_size = COUNT_SIZE + ((size_t)count * ANSWER_HEADER_SIZE) + FREE_BYTES_SIZE;
  if (capacity < framing_size) {
    *response_size = framing_size;
    return TEE_ERROR_SHORT_BUFFER;
  }

  /* The framing is set aside first, so every operation gets a status however large the bodies. */
  size_t room_for_bodies = capacity - framing_size;
  struct writer writer = writer_of(response, capacity);
  write_u16(&writer, count);
  worker->may_not_proceed = false;
  worker->skips_rest = false;
  for (worker->operations_done = 0; worker->operations_done < count; worker->operations_done++) {
    struct writer answer = writer_of(response + writer.size + ANSWER_HEADER_SIZE, room_for_bodies);
    enum stream_status status = run(worker, &worker->operations[worker->operations_done], &answer);
    worker->may_not_proceed |= status == STREAM_NO_MEMORY || status == STREAM_LOG_FULL;
    size_t size = status == STREAM_OK ? answer.size : 0;
    write_u8(&writer, (uint8_t)status);
    write_u32(&writer, (uint32_t)size);
    if (writer_reserve(&writer, size) == NULL) {
      return TEE_ERROR_GENERIC;
    }
    room_for_bodies -= size;
  }
  write_u32(&writer, veil_account(worker));
  *response_size = writer.size;
  return TEE_SUCCESS;
}
