/* Sessions. Each has a TA instance of its own, as with a multi-instance TA on OP-TEE. */
#include <pthread.h>
#include <stdlib.h>

#include "call.h"
#include "device.h"
#include "process.h"
#include "ta_call.h"

struct instance {
  pthread_mutex_t busy;
  struct device *device;
  struct process process;
  size_t reserved_memory;
  uint64_t mapped_blocks[CHANNEL_PARAMS];
  struct callee callee;
};

static TEEC_Result from(uint32_t *origin, uint32_t source, TEEC_Result result) {
  if (origin != NULL) {
    *origin = source;
  }
  return result;
}

static void release_memory(struct instance *instance) {
  device_release_memory(instance->device, instance->reserved_memory);
  instance->reserved_memory = 0;
}

/* A session with another TA ends with its caller. */
static void destroy(struct instance *instance) {
  while (instance != NULL) {
    struct instance *callee = instance->callee.session.imp[0];
    process_stop(&instance->process);
    release_memory(instance);
    pthread_mutex_destroy(&instance->busy);
    free(instance);
    instance = callee;
  }
}

static TEEC_Result load(struct instance *instance, const TEEC_UUID *ta) {
  TEEC_Result result = process_start(&instance->process, ta, instance->device->state_folder);
  if (result != TEEC_SUCCESS) {
    return result;
  }
  int channel = instance->process.channel;
  uint32_t heap_size = 0;
  if (!channel_send(channel, instance->device->hardware_key, HARDWARE_KEY_SIZE) ||
      !channel_send(channel, &instance->device->raised_heap, sizeof(size_t)) ||
      !channel_receive(channel, &heap_size, sizeof(heap_size))) {
    return TEEC_ERROR_BAD_FORMAT; /* The loader has said why on standard error. */
  }
  if (instance->device->raised_heap != 0) {
    return TEEC_SUCCESS;
  }
  if (!device_reserve_memory(instance->device, heap_size)) {
    return TEEC_ERROR_OUT_OF_MEMORY;
  }
  instance->reserved_memory = heap_size;
  return TEEC_SUCCESS;
}

static bool exchange(struct instance *instance, struct call *call, TEEC_Result *result) {
  int channel = instance->process.channel;
  struct frame answer;
  bool alive =
      call_send(call, channel, instance->mapped_blocks) && channel_receive_frame(channel, &answer);
  while (alive && answer.is_ta_call) {
    alive = ta_call_serve(&instance->callee, channel) && channel_receive_frame(channel, &answer);
  }
  if (alive) {
    *result = answer.code;
  }
  return alive && call_finish(call, channel, &answer);
}

/* A dead instance answers every later call with TEEC_ERROR_TARGET_DEAD. */
static TEEC_Result run(struct instance *instance, struct call *call, uint32_t *origin) {
  TEEC_Result result = TEEC_ERROR_GENERIC;
  pthread_mutex_lock(&instance->busy);
  bool alive = instance->process.pid != 0 && exchange(instance, call, &result);
  if (!alive) {
    process_kill(&instance->process);
    TEEC_CloseSession(&instance->callee.session);
    release_memory(instance);
  }
  pthread_mutex_unlock(&instance->busy);
  return alive ? from(origin, TEEC_ORIGIN_TRUSTED_APP, result)
               : from(origin, TEEC_ORIGIN_TEE, TEEC_ERROR_TARGET_DEAD);
}

TEEC_Result TEEC_OpenSession(TEEC_Context *context, TEEC_Session *session, const TEEC_UUID *ta,
                             uint32_t login, const void *login_data, TEEC_Operation *operation,
                             uint32_t *origin) {
  struct device *device = device_of(context);
  if (device == NULL || session == NULL || ta == NULL) {
    return from(origin, TEEC_ORIGIN_API, TEEC_ERROR_BAD_PARAMETERS);
  }
  if (login != TEEC_LOGIN_PUBLIC || login_data != NULL) {
    return from(origin, TEEC_ORIGIN_API, TEEC_ERROR_NOT_SUPPORTED);
  }
  struct call call;
  TEEC_Result result = call_prepare(&call, 0, operation);
  if (result != TEEC_SUCCESS) {
    return from(origin, TEEC_ORIGIN_API, result);
  }
  struct instance *instance = malloc(sizeof(*instance));
  if (instance == NULL) {
    return from(origin, TEEC_ORIGIN_API, TEEC_ERROR_OUT_OF_MEMORY);
  }
  *instance = (struct instance){
      .busy = PTHREAD_MUTEX_INITIALIZER, .device = device, .callee.context = *context};
  result = from(origin, TEEC_ORIGIN_TEE, load(instance, ta));
  if (result == TEEC_SUCCESS) {
    result = run(instance, &call, origin);
  }
  if (result != TEEC_SUCCESS) {
    destroy(instance);
    return result;
  }
  *session = (TEEC_Session){.imp = {instance}};
  return TEEC_SUCCESS;
}

TEEC_Result TEEC_InvokeCommand(TEEC_Session *session, uint32_t command, TEEC_Operation *operation,
                               uint32_t *origin) {
  if (session == NULL || session->imp[0] == NULL) {
    return from(origin, TEEC_ORIGIN_API, TEEC_ERROR_BAD_PARAMETERS);
  }
  struct call call;
  TEEC_Result result = call_prepare(&call, command, operation);
  if (result != TEEC_SUCCESS) {
    return from(origin, TEEC_ORIGIN_API, result);
  }
  return run(session->imp[0], &call, origin);
}

void TEEC_CloseSession(TEEC_Session *session) {
  if (session != NULL && session->imp[0] != NULL) {
    destroy(session->imp[0]);
    session->imp[0] = NULL;
  }
}
