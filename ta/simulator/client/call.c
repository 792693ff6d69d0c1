#include "call.h"

#include "optee_limits.h"
#include "shared_memory.h"

#define DIRECTION (PARAM_INPUT | PARAM_OUTPUT)

_Static_assert(TEEC_MEM_INPUT == PARAM_INPUT && TEEC_MEM_OUTPUT == PARAM_OUTPUT,
               "a buffer's flags double as a parameter's direction");

static TEEC_Result add_memory(struct call *call, unsigned index, uint32_t direction, void *buffer,
                              size_t *size) {
  if (buffer == NULL && *size != 0) {
    return TEEC_ERROR_BAD_PARAMETERS;
  }
  size_t room = OPTEE_SHARED_MEMORY_PER_CALL;
  for (unsigned i = 0; i < index; i++) {
    room -= call->frame.params[i].size;
  }
  if (*size > room) {
    return TEEC_ERROR_OUT_OF_MEMORY;
  }
  call->frame.params[index] =
      (struct frame_param){.type = PARAM_MEMREF | direction,
                           .size = (uint32_t)*size,
                           .carried = (direction & PARAM_INPUT) ? (uint32_t)*size : 0};
  call->buffers[index] = buffer;
  call->sizes[index] = size;
  return TEEC_SUCCESS;
}

static TEEC_Result add_shared_memory(struct call *call, unsigned index, uint32_t type) {
  TEEC_Parameter *param = &call->operation->params[index];
  const TEEC_SharedMemory *parent = param->memref.parent;
  if (parent == NULL || parent->buffer == NULL) {
    return TEEC_ERROR_BAD_PARAMETERS;
  }
  call->parents[index] = parent;
  if (type == TEEC_MEMREF_WHOLE) {
    param->memref.size = parent->size;
    return add_memory(call, index, parent->flags & DIRECTION, parent->buffer, &param->memref.size);
  }
  size_t offset = param->memref.offset;
  if ((type & DIRECTION & ~parent->flags) != 0 || offset > parent->size ||
      param->memref.size > parent->size - offset) {
    return TEEC_ERROR_BAD_PARAMETERS;
  }
  return add_memory(call, index, type & DIRECTION, (uint8_t *)parent->buffer + offset,
                    &param->memref.size);
}

static TEEC_Result add_param(struct call *call, unsigned index) {
  TEEC_Parameter *param = &call->operation->params[index];
  uint32_t type = TEEC_PARAM_TYPE_GET(call->operation->paramTypes, index);
  switch (type) {
    case TEEC_NONE:
    case TEEC_VALUE_OUTPUT:
      call->frame.params[index].type = type;
      return TEEC_SUCCESS;
    case TEEC_VALUE_INPUT:
    case TEEC_VALUE_INOUT:
      call->frame.params[index] =
          (struct frame_param){.type = type, .a = param->value.a, .b = param->value.b};
      return TEEC_SUCCESS;
    case TEEC_MEMREF_TEMP_INPUT:
    case TEEC_MEMREF_TEMP_OUTPUT:
    case TEEC_MEMREF_TEMP_INOUT:
      return add_memory(call, index, type & DIRECTION, param->tmpref.buffer, &param->tmpref.size);
    case TEEC_MEMREF_WHOLE:
    case TEEC_MEMREF_PARTIAL_INPUT:
    case TEEC_MEMREF_PARTIAL_OUTPUT:
    case TEEC_MEMREF_PARTIAL_INOUT:
      return add_shared_memory(call, index, type);
    default:
      return TEEC_ERROR_BAD_PARAMETERS;
  }
}

TEEC_Result call_prepare(struct call *call, uint32_t command, TEEC_Operation *operation) {
  *call = (struct call){.frame.code = command, .operation = operation};
  TEEC_Result result = TEEC_SUCCESS;
  for (unsigned i = 0; operation != NULL && result == TEEC_SUCCESS && i < CHANNEL_PARAMS; i++) {
    result = add_param(call, i);
  }
  return result;
}

static bool receive_param(struct call *call, int channel, unsigned index,
                          const struct frame_param *answer) {
  const struct frame_param *sent = &call->frame.params[index];
  if ((sent->type & PARAM_OUTPUT) == 0) {
    return answer->carried == 0;
  }
  if ((sent->type & PARAM_MEMREF) == 0) {
    call->operation->params[index].value.a = answer->a;
    call->operation->params[index].value.b = answer->b;
    return answer->carried == 0;
  }
  *call->sizes[index] = answer->size;
  return answer->carried <= sent->size &&
         channel_receive(channel, call->buffers[index], answer->carried);
}

bool call_send(struct call *call, int channel, uint64_t mapped[CHANNEL_PARAMS]) {
  for (unsigned i = 0; i < CHANNEL_PARAMS; i++) {
    const TEEC_SharedMemory *parent = call->parents[i];
    struct frame_param *param = &call->frame.params[i];
    if (parent != NULL && param->size > 0) {
      param->is_shared = true;
      param->carried = 0;
      param->offset = (uint32_t)((uint8_t *)call->buffers[i] - (uint8_t *)parent->buffer);
      param->block_size = mapped[i] == block_of(parent).id ? 0 : (uint32_t)parent->size;
      mapped[i] = block_of(parent).id;
    }
  }
  bool sent = channel_send_frame(channel, &call->frame, call->buffers);
  for (unsigned i = 0; sent && i < CHANNEL_PARAMS; i++) {
    if (call->frame.params[i].block_size > 0) {
      sent = channel_send_file(channel, block_of(call->parents[i]).file);
    }
  }
  return sent;
}

bool call_finish(struct call *call, int channel, const struct frame *answer) {
  for (unsigned i = 0; i < CHANNEL_PARAMS; i++) {
    if (!receive_param(call, channel, i, &answer->params[i])) {
      return false;
    }
  }
  return true;
}
