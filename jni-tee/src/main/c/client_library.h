/* A TEE client library chosen at run time: OP-TEE's or the simulator's. */
#pragma once

#include "tee_client_api.h"

struct client_library {
  void *handle;
  __typeof__(TEEC_InitializeContext) *initialize_context;
  __typeof__(TEEC_FinalizeContext) *finalize_context;
  __typeof__(TEEC_AllocateSharedMemory) *allocate_shared_memory;
  __typeof__(TEEC_ReleaseSharedMemory) *release_shared_memory;
  __typeof__(TEEC_OpenSession) *open_session;
  __typeof__(TEEC_CloseSession) *close_session;
  __typeof__(TEEC_InvokeCommand) *invoke_command;
};

/* On failure dlerror() gives the reason. Call client_library_unload() whatever the result. */
TEEC_Result client_library_load(struct client_library *library, const char *name);

void client_library_unload(struct client_library *library);
