#include "client_library.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* ISO C has no cast from void * to a function pointer; POSIX gives them one representation. */
static bool resolve(void *handle, const char *name, void *function) {
  void *address = dlsym(handle, name);
  memcpy(function, &address, sizeof(address));
  return address != NULL;
}

TEEC_Result client_library_load(struct client_library *library, const char *name) {
  void *handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  library->handle = handle;
  if (handle == NULL) {
    return TEEC_ERROR_ITEM_NOT_FOUND;
  }
  bool complete = resolve(handle, "TEEC_InitializeContext", &library->initialize_context) &&
                  resolve(handle, "TEEC_FinalizeContext", &library->finalize_context) &&
                  resolve(handle, "TEEC_AllocateSharedMemory", &library->allocate_shared_memory) &&
                  resolve(handle, "TEEC_ReleaseSharedMemory", &library->release_shared_memory) &&
                  resolve(handle, "TEEC_OpenSession", &library->open_session) &&
                  resolve(handle, "TEEC_CloseSession", &library->close_session) &&
                  resolve(handle, "TEEC_InvokeCommand", &library->invoke_command);
  return complete ? TEEC_SUCCESS : TEEC_ERROR_BAD_FORMAT;
}

void client_library_unload(struct client_library *library) {
  if (library->handle != NULL) {
    dlclose(library->handle);
    library->handle = NULL;
  }
}
