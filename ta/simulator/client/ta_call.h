/* One TA's calls to another. The callee is an instance like any other, in the same memory. */
#pragma once

#include <stdbool.h>

#include "tee_client_api.h"

struct callee {
  TEEC_Context context;
  TEEC_Session session;
};

/* Reads one struct ta_call, makes it, and answers. False if the caller breaks the protocol. */
bool ta_call_serve(struct callee *callee, int channel);
