/* The simulator's client library and its child processes, where Java cannot see them. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/call.h"
#include "client/process.h"
#include "harness.h"
#include "optee_limits.h"
#include "probe_ta.h"
#include "vectors.h"

#define GIVE_UP_AFTER_MS 60000
#define TYPES(first, second) TEEC_PARAM_TYPES(first, second, TEEC_NONE, TEEC_NONE)

static const TEEC_UUID PROBE = PROBE_TA_UUID;

/* The folder goes at once: the probe stores nothing. */
static void open_probe(TEEC_Context *context, TEEC_Session *session) {
  char folder[] = "target/test/state-XXXXXX";
  CHECK(mkdtemp(folder) != NULL);
  CHECK(TEEC_InitializeContext(folder, context) == TEEC_SUCCESS);
  int fd = open(folder, O_DIRECTORY | O_CLOEXEC);
  CHECK(unlinkat(fd, "hardware-key", 0) == 0 && unlinkat(fd, "provisioned", 0) == 0);
  CHECK(close(fd) == 0 && rmdir(folder) == 0);
  CHECK(TEEC_OpenSession(context, session, &PROBE, TEEC_LOGIN_PUBLIC, NULL, NULL, NULL) ==
        TEEC_SUCCESS);
}

static struct process start_probe(void) {
  struct process process;
  int folder = open("target/test", O_DIRECTORY | O_CLOEXEC);
  int state_folder = fcntl(folder, F_DUPFD_CLOEXEC, STATE_FOLDER_FD + 1);
  CHECK(process_start(&process, &PROBE, state_folder) == TEEC_SUCCESS);
  CHECK(close(folder) == 0 && close(state_folder) == 0);
  uint32_t heap_size = 0;
  CHECK(channel_send(process.channel, test_alloc(HARDWARE_KEY_SIZE), HARDWARE_KEY_SIZE));
  CHECK(channel_send(process.channel, &(size_t){0}, sizeof(size_t)));
  CHECK(channel_receive(process.channel, &heap_size, sizeof(heap_size)));
  struct call call;
  struct frame answer;
  CHECK(call_prepare(&call, 0, NULL) == TEEC_SUCCESS);
  CHECK(call_send(&call, process.channel, (uint64_t[CHANNEL_PARAMS]){0}));
  CHECK(channel_receive_frame(process.channel, &answer) && answer.code == TEEC_SUCCESS);
  return process;
}

TEST(the_simulator_has_no_default_folder) {
  TEEC_Context context;
  CHECK(TEEC_InitializeContext(NULL, &context) == TEEC_ERROR_BAD_PARAMETERS);
}

TEST(memory_references_are_checked_and_limited) {
  TEEC_Context context;
  TEEC_Session session;
  open_probe(&context, &session);
  TEEC_SharedMemory output = {.size = OPTEE_SHARED_MEMORY_PER_CALL - 6, .flags = TEEC_MEM_OUTPUT};
  CHECK(TEEC_AllocateSharedMemory(&context, &output) == TEEC_SUCCESS);
  TEEC_Operation operation = {.paramTypes = TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_WHOLE),
                              .params[0].tmpref = {test_copy(from_hex("00000002686900")), 6},
                              .params[1].memref = {.parent = &output}};
  CHECK(TEEC_InvokeCommand(&session, PROBE_ECHO, &operation, NULL) == TEEC_SUCCESS);
  CHECK(bytes_equal(BYTES(output.buffer, operation.params[1].memref.size), TEXT_BYTES("hi")));

  operation.params[0].tmpref.size = 7;
  CHECK(TEEC_InvokeCommand(&session, PROBE_ECHO, &operation, NULL) == TEEC_ERROR_OUT_OF_MEMORY);

  operation.paramTypes = TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_PARTIAL_OUTPUT);
  operation.params[1].memref.offset = output.size - 1;
  operation.params[1].memref.size = 2;
  CHECK(TEEC_InvokeCommand(&session, PROBE_ECHO, &operation, NULL) == TEEC_ERROR_BAD_PARAMETERS);

  uint32_t origin = 0;
  operation.params[1].memref.size = 1;
  CHECK(TEEC_InvokeCommand(&session, PROBE_ECHO, &operation, &origin) == TEEC_ERROR_SHORT_BUFFER);
  CHECK(origin == TEEC_ORIGIN_TRUSTED_APP && operation.params[1].memref.size == 2);

  operation.paramTypes = TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_PARTIAL_INOUT);
  operation.params[1].memref.size = 1;
  CHECK(TEEC_InvokeCommand(&session, PROBE_ECHO, &operation, &origin) == TEEC_ERROR_BAD_PARAMETERS);
  CHECK(origin == TEEC_ORIGIN_API);

  TEEC_ReleaseSharedMemory(&output);
  TEEC_CloseSession(&session);
  TEEC_FinalizeContext(&context);
}

TEST(a_parameter_follows_its_block_and_its_offset) {
  TEEC_Context context;
  TEEC_Session session;
  open_probe(&context, &session);
  for (size_t round = 0; round < 3; round++) {
    /* Each is likely to get the last one's address and descriptor. */
    TEEC_SharedMemory block = {.size = 64, .flags = TEEC_MEM_INPUT | TEEC_MEM_OUTPUT};
    CHECK(TEEC_AllocateSharedMemory(&context, &block) == TEEC_SUCCESS);
    uint8_t *shared = block.buffer;
    for (size_t offset = 0; offset <= 8; offset += 8) {
      const uint8_t request[] = {0, 0, 0, 1, (uint8_t)(1 + round + offset)};
      memcpy(shared + offset, request, sizeof(request));
      TEEC_Operation operation = {
          .paramTypes = TYPES(TEEC_MEMREF_PARTIAL_INPUT, TEEC_MEMREF_PARTIAL_OUTPUT),
          .params[0].memref = {.parent = &block, .size = sizeof(request), .offset = offset},
          .params[1].memref = {.parent = &block, .size = 1, .offset = 32 + offset}};
      CHECK(TEEC_InvokeCommand(&session, PROBE_ECHO, &operation, NULL) == TEEC_SUCCESS);
      CHECK(shared[32 + offset] == request[4]);
    }
    TEEC_ReleaseSharedMemory(&block);
  }
  TEEC_CloseSession(&session);
  TEEC_FinalizeContext(&context);
}

TEST(a_child_inherits_no_other_descriptor) {
  int ends[2];
  CHECK(pipe2(ends, O_NONBLOCK) == 0);
  int inheritable = fcntl(ends[1], F_DUPFD, 100);
  struct process process = start_probe();
  CHECK(close(ends[1]) == 0 && close(inheritable) == 0);
  char byte = 0;
  CHECK(read(ends[0], &byte, 1) == 0); /* The end of the file: no writer is left. */
  CHECK(close(ends[0]) == 0);
  process_stop(&process);
}

TEST(a_child_cannot_dump_core) {
  struct process process = start_probe();
  struct rlimit limit;
  CHECK(prlimit(process.pid, RLIMIT_CORE, NULL, &limit) == 0);
  CHECK(limit.rlim_cur == 0 && limit.rlim_max == 0);
  process_stop(&process);
}

static _Noreturn void leave_a_busy_child_and_die(int report) {
  struct process process = start_probe();
  TEEC_Operation operation = {.paramTypes = TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_TEMP_OUTPUT)};
  struct call call;
  CHECK(call_prepare(&call, PROBE_NEVER_RETURN, &operation) == TEEC_SUCCESS);
  CHECK(channel_send_frame(process.channel, &call.frame, call.buffers));
  CHECK(write(report, &process.pid, sizeof(process.pid)) == sizeof(process.pid));
  (void)raise(SIGKILL);
  abort();
}

TEST(a_busy_child_ends_when_its_parent_is_killed) {
  int report[2];
  CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0 && pipe2(report, O_CLOEXEC) == 0);
  pid_t parent = fork();
  CHECK(parent >= 0);
  if (parent == 0) {
    leave_a_busy_child_and_die(report[1]);
  }
  pid_t orphan = 0;
  CHECK(close(report[1]) == 0 && read(report[0], &orphan, sizeof(orphan)) == sizeof(orphan));
  CHECK(close(report[0]) == 0 && waitpid(parent, NULL, 0) == parent);

  bool ended = false;
  for (int waited = 0; !ended && waited < GIVE_UP_AFTER_MS; waited += 10) {
    ended = waitpid(orphan, NULL, WNOHANG) == orphan;
    poll(NULL, 0, 10);
  }
  if (!ended) {
    kill(orphan, SIGKILL);
  }
  CHECK(ended);
}
