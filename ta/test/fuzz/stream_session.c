/*
 * Input: a stream TA instance's whole life. The parameter types as u16 and a root key as bytes8
 * open it. Each call is then a command u8, parameter types u16, the response's size u32, and a
 * request as bytes16.
 */
#include <stdlib.h>
#include <string.h>

#include "answers.h"
#include "build.h"
#include "stream_device.h"
#include "target.h"
#include "worker.h"

bool fuzz_genuinely_passed[FUZZ_OPERATIONS];
const unsigned fuzz_must_pass = (2U << STREAM_OP_USAGE) - 1;

/* It ends where its block does, so that AddressSanitizer sees a read past it. */
static uint8_t *exact_copy(struct bytes original) {
  uint8_t *block = malloc(original.size + 1);
  FUZZ_REQUIRE(block != NULL);
  TEE_MemMove(block + 1, original.data, original.size);
  return block;
}

static void check_answer(uint8_t code, uint8_t status, struct bytes body) {
  FUZZ_REQUIRE(status < STREAM_INTERNAL && (status == STREAM_OK || body.size == 0));
  if (status == STREAM_OK) {
    FUZZ_REQUIRE(code > 0 && code <= STREAM_OP_PROCEED);
    fuzz_genuinely_passed[code] = true;
  }
}

static void check_response(struct bytes request, struct bytes response) {
  struct reader rest = fuzz_check_answers(request, response, check_answer);
  read_u32(&rest);
  FUZZ_REQUIRE(reader_finish(&rest));
}

static size_t count_owned_arrays(const struct worker *worker) {
  size_t count = worker->table.room != NULL;
  for (size_t i = 0; i < COUNT_OF(worker->references.slots); i++) {
    count += worker->references.slots[i].array != NULL;
  }
  for (size_t i = 0; i < worker->result.array_count; i++) {
    count += worker->result.arrays[i] != NULL;
  }
  for (size_t i = 0; i < STREAM_MAX_NODES; i++) {
    count += worker->averages[i] != NULL;
  }
  for (size_t i = 0; i < worker->windows.count; i++) {
    FUZZ_REQUIRE(worker->windows.open[i].number >= worker->sources.next);
    for (struct uarray *piece = worker->windows.open[i].pieces; piece != NULL;
         piece = piece->link) {
      count++;
    }
    for (struct uarray *piece = worker->windows.open[i].veiled; piece != NULL;
         piece = piece->link) {
      count++;
    }
  }
  return count;
}

/* Between calls no plaintext lies about, and no uArray is open, lost or on top of another. */
static void check_state(const struct worker *worker) {
  static const uint8_t ZEROS[PADDED_CONTENT_MAX_SIZE];
  FUZZ_REQUIRE(memcmp(worker->content, ZEROS, sizeof(ZEROS)) == 0);
  const struct arena *arena = &worker->workspace.arena;
  FUZZ_REQUIRE(!arena->is_veiling && worker->workspace.carries == 0);
  const int64_t *end = arena->memory == NULL ? NULL : arena->memory + arena->floor;
  size_t live = 0;
  for (const struct uarray *array = arena->lowest; array != NULL; array = array->above) {
    FUZZ_REQUIRE(array->state != UARRAY_OPEN && array->words >= end);
    end = array->words + words_in(array);
    live += array->state == UARRAY_PRODUCED;
  }
  FUZZ_REQUIRE(end <= arena->limit && live == count_owned_arrays(worker));
}

static void call(struct worker *worker, struct reader *input) {
  static uint8_t responses[0x80000];
  uint32_t command = read_u8(input);
  uint32_t types = read_u16(input);
  size_t capacity = read_u32(input) % sizeof(responses);
  struct bytes request = read_bytes16(input);
  uint8_t *copy = exact_copy(request);
  uint8_t *response = responses + sizeof(responses) - capacity;
  TEE_Param params[TEE_NUM_PARAMS] = {{.memref = {copy + 1, request.size}},
                                      {.memref = {response, capacity}}};
  if (TA_InvokeCommandEntryPoint(worker, command, types, params) == TEE_SUCCESS) {
    FUZZ_REQUIRE(params[1].memref.size <= capacity);
    if (command == STREAM_COMMAND_DESCRIBE) {
      FUZZ_REQUIRE(params[1].memref.size == TA_DESCRIPTION_SIZE);
    } else {
      check_response(request, BYTES(response, params[1].memref.size));
    }
    check_state(worker);
  }
  free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  stream_device_reset();
  struct reader input = reader_of(BYTES(data, size));
  uint32_t types = read_u16(&input);
  struct bytes root_key = read_bytes8(&input);
  uint8_t *copy = exact_copy(root_key);
  TEE_Param params[TEE_NUM_PARAMS] = {{.memref = {copy + 1, root_key.size}}};
  void *session = NULL;
  if (TA_OpenSessionEntryPoint(types, params, &session) == TEE_SUCCESS) {
    fuzz_genuinely_passed[0] = true;
    while (!input.failed && !reader_finish(&input)) {
      call(session, &input);
    }
    TA_CloseSessionEntryPoint(session);
  }
  free(copy);
  return 0;
}
