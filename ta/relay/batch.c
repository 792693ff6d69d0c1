#include "batch.h"

#include "operations.h"

#define COUNT_SIZE 2
#define ANSWER_HEADER_SIZE 5 /* The status, and the length of the body. */

static relay_handler *const HANDLERS[] = {
    [RELAY_OP_IDENTITY] = relay_identity,
    [RELAY_OP_TIME_NONCE] = relay_time_nonce,
    [RELAY_OP_TIME_SET] = relay_time_set,
    [RELAY_OP_HELLO] = relay_hello,
    [RELAY_OP_IN] = relay_in,
    [RELAY_OP_OUT] = relay_out,
    [RELAY_OP_FORGET] = relay_forget,
    [RELAY_OP_SAVE] = relay_save,
    [RELAY_OP_LOAD] = relay_load,
    [RELAY_OP_ENDORSE] = relay_endorse,
};

/*
 * Each byte of a request is fetched once: the framing here, and each body just before it runs.
 * A copy of the whole request would take half of the heap. Returns the count, or 0.
 */
static uint16_t read_framing(struct bytes request, struct pending_operation *batch) {
  struct reader reader = reader_of(request);
  reader_require(&reader, read_u8(&reader) == RELAY_BATCH_VERSION);
  uint16_t count = read_u16(&reader);
  if (count > RELAY_MAX_OPERATIONS) {
    return 0;
  }
  for (size_t i = 0; i < count; i++) {
    batch[i].code = read_u8(&reader);
    batch[i].shared_body = read_bytes32(&reader);
  }
  return reader_finish(&reader) ? count : 0;
}

static enum relay_status run(struct relay *relay, const struct pending_operation *operation,
                             struct writer *answer) {
  size_t size = operation->shared_body.size;
  if (operation->code >= COUNT_OF(HANDLERS) || HANDLERS[operation->code] == NULL ||
      size > BODY_MAX_SIZE) {
    return RELAY_MALFORMED;
  }
  /* The copy ends where the buffer does, so that a sanitizer sees a parser read past it. */
  uint8_t *body = relay->body + BODY_MAX_SIZE - size;
  TEE_MemMove(body, operation->shared_body.data, size);
  return HANDLERS[operation->code](relay, BYTES(body, size), answer);
}

TEE_Result batch_run(struct relay *relay, struct bytes request, uint8_t *response,
                     size_t *response_size) {
  size_t capacity = *response_size < RELAY_MAX_BATCH_SIZE ? *response_size : RELAY_MAX_BATCH_SIZE;
  *response_size = 0;
  if (request.size > RELAY_MAX_BATCH_SIZE) {
    return TEE_ERROR_EXCESS_DATA;
  }
  uint16_t count = read_framing(request, relay->batch);
  if (count == 0) {
    return TEE_ERROR_BAD_FORMAT;
  }
  size_t framing_size = COUNT_SIZE + ((size_t)count * ANSWER_HEADER_SIZE);
  if (capacity < framing_size) {
    *response_size = framing_size;
    return TEE_ERROR_SHORT_BUFFER;
  }

  /* The framing is set aside first, so every operation gets a status however large the bodies. */
  size_t room_for_bodies = capacity - framing_size;
  struct writer writer = writer_of(response, capacity);
  write_u16(&writer, count);
  for (size_t i = 0; i < count; i++) {
    struct writer answer = writer_of(response + writer.size + ANSWER_HEADER_SIZE, room_for_bodies);
    enum relay_status status = run(relay, &relay->batch[i], &answer);
    size_t size = status == RELAY_OK ? answer.size : 0;
    write_u8(&writer, (uint8_t)status);
    write_u32(&writer, (uint32_t)size);
    if (writer_reserve(&writer, size) == NULL) {
      return TEE_ERROR_GENERIC;
    }
    room_for_bodies -= size;
  }
  *response_size = writer.size;
  return TEE_SUCCESS;
}
