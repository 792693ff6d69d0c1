#include "ta_call.h"

#include <string.h>

#include "channel.h"

bool ta_call_serve(struct callee *callee, int channel) {
  struct ta_call call;
  if (!channel_receive(channel, &call, sizeof(call)) || call.sizes[0] > TA_CALL_MAX_SIZE ||
      call.sizes[1] > TA_CALL_MAX_SIZE) {
    return false;
  }
  /* Both APIs give a temporary memory reference the same number. */
  TEEC_Operation operation = {.paramTypes = call.types,
                              .params = {{.tmpref = {call.buffers[0], call.sizes[0]}},
                                         {.tmpref = {call.buffers[1], call.sizes[1]}}}};
  if (call.action == TA_CALL_INVOKE) {
    call.code = TEEC_InvokeCommand(&callee->session, call.code, &operation, &call.origin);
  } else {
    TEEC_CloseSession(&callee->session);
  }
  if (call.action == TA_CALL_OPEN) {
    TEEC_UUID ta;
    memcpy(&ta, call.uuid, sizeof(ta));
    call.code = TEEC_OpenSession(&callee->context, &callee->session, &ta, TEEC_LOGIN_PUBLIC, NULL,
                                 &operation, &call.origin);
  }
  call.sizes[1] = operation.params[1].tmpref.size;
  return channel_send(channel, &call, sizeof(call));
}
