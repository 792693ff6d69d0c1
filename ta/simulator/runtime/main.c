/* The process of one TA instance: it serves one session over the channel, then ends. */
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime.h"

/* Under AddressSanitizer each parameter is a copy of its exact size, so that an overstep shows. */
#ifdef __SANITIZE_ADDRESS__
#define COPIES_SHARED_MEMORY true
#else
#define COPIES_SHARED_MEMORY false
#endif

/* The block of shared memory that each parameter last had. */
static struct mapping {
  uint8_t *start;
  size_t size;
} mappings[TEE_NUM_PARAMS];

struct request {
  struct frame frame;
  uint32_t types;
  TEE_Param params[TEE_NUM_PARAMS];
  void *buffers[TEE_NUM_PARAMS];
};

/*
 * The channel hangs up when the parent process ends, and this thread sees it even while the TA is
 * busy. PR_SET_PDEATHSIG would fire as soon as the thread that opened the session ends.
 */
static void *exit_with_parent(void *unused) {
  (void)unused;
  struct pollfd channel = {.fd = CHANNEL_FD};
  while (poll(&channel, 1, -1) <= 0) {
  }
  _exit(EXIT_FAILURE);
}

/* No core file, and no debugger without privileges: this process holds keys and plaintext. */
static void confine(void) {
  REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
  REQUIRE(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_NAME, "propolis-ta", 0, 0, 0) == 0);
  pthread_t watchdog = 0;
  REQUIRE(pthread_create(&watchdog, NULL, exit_with_parent, NULL) == 0);
  REQUIRE(pthread_detach(watchdog) == 0);
}

static void map_block(struct mapping *mapping, size_t size) {
  REQUIRE(mapping->start == NULL || munmap(mapping->start, mapping->size) == 0);
  int file = -1;
  REQUIRE(channel_receive_file(CHANNEL_FD, &file));
  *mapping = (struct mapping){mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), size};
  REQUIRE(mapping->start != MAP_FAILED && close(file) == 0);
}

static void share_params(struct request *request) {
  for (unsigned i = 0; i < TEE_NUM_PARAMS; i++) {
    const struct frame_param *param = &request->frame.params[i];
    if (!param->is_shared) {
      continue;
    }
    if (param->block_size > 0) {
      map_block(&mappings[i], param->block_size);
    }
    REQUIRE(mappings[i].start != NULL && (size_t)param->offset + param->size <= mappings[i].size);
    if (request->buffers[i] != NULL) {
      memcpy(request->buffers[i], mappings[i].start + param->offset, param->size);
    } else {
      request->params[i].memref.buffer = mappings[i].start + param->offset;
      request->params[i].memref.size = param->size;
    }
  }
}

static bool receive_request(struct request *request) {
  *request = (struct request){0};
  if (!channel_receive_frame(CHANNEL_FD, &request->frame)) {
    return false;
  }
  for (unsigned i = 0; i < TEE_NUM_PARAMS; i++) {
    const struct frame_param *param = &request->frame.params[i];
    request->types |= param->type << (4 * i);
    if ((param->type & PARAM_MEMREF) == 0) {
      request->params[i].value.a = param->a;
      request->params[i].value.b = param->b;
    } else if (param->size > 0 && (!param->is_shared || COPIES_SHARED_MEMORY)) {
      request->buffers[i] = malloc(param->size);
      REQUIRE(request->buffers[i] != NULL && param->carried <= param->size);
      REQUIRE(channel_receive(CHANNEL_FD, request->buffers[i], param->carried));
      request->params[i].memref.buffer = request->buffers[i];
      request->params[i].memref.size = param->size;
    }
  }
  share_params(request);
  return true;
}

static void answer(struct request *request, TEE_Result result) {
  request->frame.code = result;
  for (unsigned i = 0; i < TEE_NUM_PARAMS; i++) {
    struct frame_param *param = &request->frame.params[i];
    if ((param->type & PARAM_MEMREF) == 0) {
      param->a = request->params[i].value.a;
      param->b = request->params[i].value.b;
      continue;
    }
    size_t reported = request->params[i].memref.size;
    bool filled = (param->type & PARAM_OUTPUT) && result == TEE_SUCCESS && reported <= param->size;
    param->size = reported > UINT32_MAX ? UINT32_MAX : (uint32_t)reported;
    param->carried = filled && !param->is_shared ? param->size : 0;
    if (filled && param->is_shared && request->buffers[i] != NULL) {
      memcpy(mappings[i].start + param->offset, request->buffers[i], param->size);
    }
  }
  /* If the parent is gone, the next receive fails too. */
  (void)channel_send_frame(CHANNEL_FD, &request->frame, request->buffers);
  for (unsigned i = 0; i < TEE_NUM_PARAMS; i++) {
    free(request->buffers[i]);
  }
}

static void call_ta(struct ta_call *call) {
  struct frame frame = {.is_ta_call = true};
  REQUIRE(channel_send(CHANNEL_FD, &frame, sizeof(frame)));
  REQUIRE(channel_send(CHANNEL_FD, call, sizeof(*call)));
  REQUIRE(channel_receive(CHANNEL_FD, call, sizeof(*call)));
}

static void serve_session(struct request *request) {
  void *session = NULL;
  TEE_Result result = TA_OpenSessionEntryPoint(request->types, request->params, &session);
  answer(request, result);
  if (result != TEE_SUCCESS) {
    return;
  }
  while (receive_request(request)) {
    answer(request, TA_InvokeCommandEntryPoint(session, request->frame.code, request->types,
                                               request->params));
  }
  TA_CloseSessionEntryPoint(session);
}

int main(void) {
  confine();
  runtime_state_folder = STATE_FOLDER_FD;
  runtime_call_ta = call_ta;
  uint32_t heap_size = ta_properties.heap_size;
  struct request request;
  if (channel_receive(CHANNEL_FD, runtime_hardware_key, HARDWARE_KEY_SIZE) &&
      channel_receive(CHANNEL_FD, &runtime_raised_heap, sizeof(runtime_raised_heap)) &&
      channel_send(CHANNEL_FD, &heap_size, sizeof(heap_size)) && receive_request(&request)) {
    TEE_Result result = TA_CreateEntryPoint();
    if (result == TEE_SUCCESS) {
      serve_session(&request);
      TA_DestroyEntryPoint();
    } else {
      answer(&request, result);
    }
  }
  explicit_bzero(runtime_hardware_key, HARDWARE_KEY_SIZE);
  return EXIT_SUCCESS;
}
