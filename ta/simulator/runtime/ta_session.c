/* A TA's sessions: with the system pseudo TA, and with one other TA at a time. */
#include <pta_system.h>
#include <string.h>

#include "runtime.h"

#define ORIGIN_TEE 3U
#define ORIGIN_TRUSTED_APP 4U
#define INPUT_AND_OUTPUT \
  TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT, 0U, 0U)

struct tee_ta_session {
  unsigned open_count;
};

static struct tee_ta_session system_session;
static struct tee_ta_session other_session;

void (*runtime_call_ta)(struct ta_call *call);

static TEE_Result from(uint32_t *origin, uint32_t source, TEE_Result result) {
  if (origin != NULL) {
    *origin = source;
  }
  return result;
}

static TEE_Result forward(struct ta_call *call, TEE_Param params[TEE_NUM_PARAMS],
                          uint32_t *origin) {
  bool has_output = call->types == INPUT_AND_OUTPUT;
  REQUIRE(params != NULL && (has_output || call->types == TEE_PARAM_TYPE_MEMREF_INPUT));
  size_t room = has_output ? params[1].memref.size : 0;
  REQUIRE(params[0].memref.size <= TA_CALL_MAX_SIZE && room <= TA_CALL_MAX_SIZE);
  call->sizes[0] = params[0].memref.size;
  call->sizes[1] = room;
  TEE_MemMove(call->buffers[0], params[0].memref.buffer, call->sizes[0]);
  runtime_call_ta(call);
  if (has_output) {
    params[1].memref.size = call->sizes[1];
    if (call->code == TEE_SUCCESS && call->sizes[1] <= room) {
      TEE_MemMove(params[1].memref.buffer, call->buffers[1], call->sizes[1]);
    }
  }
  return from(origin, call->origin, call->code);
}

TEE_Result TEE_OpenTASession(const TEE_UUID *destination, uint32_t timeout, uint32_t types,
                             TEE_Param params[TEE_NUM_PARAMS], TEE_TASessionHandle *session,
                             uint32_t *origin) {
  (void)timeout;
  REQUIRE(destination != NULL && session != NULL && (types == 0 || params != NULL));
  *session = TEE_HANDLE_NULL;
  static const TEE_UUID system_pta = PTA_SYSTEM_UUID;
  if (memcmp(destination, &system_pta, sizeof(system_pta)) == 0) {
    system_session.open_count++;
    *session = &system_session;
    return from(origin, ORIGIN_TRUSTED_APP, TEE_SUCCESS);
  }
  if (runtime_call_ta == NULL) {
    return from(origin, ORIGIN_TEE, TEE_ERROR_ITEM_NOT_FOUND);
  }
  REQUIRE(other_session.open_count == 0);
  struct ta_call call = {.action = TA_CALL_OPEN, .types = types};
  memcpy(call.uuid, destination, sizeof(call.uuid));
  TEE_Result result = forward(&call, params, origin);
  if (result == TEE_SUCCESS) {
    other_session.open_count++;
    *session = &other_session;
  }
  return result;
}

static void require_open(TEE_TASessionHandle session) {
  REQUIRE((session == &system_session || session == &other_session) && session->open_count > 0);
}

void TEE_CloseTASession(TEE_TASessionHandle session) {
  if (session != TEE_HANDLE_NULL) {
    require_open(session);
    session->open_count--;
  }
  if (session == &other_session) {
    runtime_call_ta(&(struct ta_call){.action = TA_CALL_CLOSE});
  }
}

TEE_Result TEE_InvokeTACommand(TEE_TASessionHandle session, uint32_t timeout, uint32_t command,
                               uint32_t types, TEE_Param params[TEE_NUM_PARAMS], uint32_t *origin) {
  (void)timeout;
  require_open(session);
  REQUIRE(types == 0 || params != NULL);
  if (session == &system_session) {
    return from(origin, ORIGIN_TRUSTED_APP, system_pta_invoke(command, types, params));
  }
  struct ta_call call = {.action = TA_CALL_INVOKE, .types = types, .code = command};
  return forward(&call, params, origin);
}
