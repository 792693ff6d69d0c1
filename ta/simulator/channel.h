/*
 * The socket between the simulator's client library and one TA instance.
 *
 *   library  the hardware key, and the raised heap size or 0, as a size_t
 *   instance its heap size, as a uint32_t
 *   library  a frame, its input buffers and its new blocks. The first opens the session
 *   instance any number of calls to another TA: a frame with `is_ta_call`, and a struct ta_call,
 *            which the library sends back with the outcome
 *   instance a frame and its output buffers
 *   library  shuts down its sending side, which closes the session
 *
 * Both ends come from one build, so integers are in the machine's order.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The descriptor at which an instance finds its end. */
#define CHANNEL_FD 3
/* And the one for the device's state folder. */
#define STATE_FOLDER_FD 4
#define CHANNEL_PARAMS 4
#define HARDWARE_KEY_SIZE 32

/* The bits of a parameter's type, as the Internal Core API numbers them. */
#define PARAM_INPUT 1U
#define PARAM_OUTPUT 2U
#define PARAM_MEMREF 4U

struct frame_param {
  uint32_t type;
  uint32_t a;
  uint32_t b;
  uint32_t size;    /* Of the memory reference, as the TA sees or reports it. */
  uint32_t carried; /* How many of its bytes follow the frame. None do if it is in shared memory. */
  uint32_t is_shared;
  uint32_t offset; /* In the block that this parameter last had. */
  uint32_t
      block_size; /* Unless 0, the parameter has a new block, whose descriptor follows the frame. */
};

struct frame {
  uint32_t code; /* The command on the way in, the result on the way out. */
  uint32_t is_ta_call;
  struct frame_param params[CHANNEL_PARAMS];
};

#define TA_CALL_MAX_SIZE 256

/* A TA has at most one session with another, and passes it at most an input and an output. */
struct ta_call {
  enum { TA_CALL_OPEN, TA_CALL_INVOKE, TA_CALL_CLOSE } action;
  uint8_t uuid[16];
  uint32_t types;
  uint32_t code; /* The command on the way there, the result on the way back. */
  uint32_t origin;
  size_t sizes[2];
  uint8_t buffers[2][TA_CALL_MAX_SIZE];
};

/* Each returns false once the other end is gone. None raises SIGPIPE. */
bool channel_send(int fd, void *data, size_t size);
bool channel_send_frame(int fd, struct frame *frame, void *const buffers[CHANNEL_PARAMS]);
bool channel_receive(int fd, void *data, size_t size);
bool channel_receive_frame(int fd, struct frame *frame);
bool channel_send_file(int fd, int file);
bool channel_receive_file(int fd, int *file);
