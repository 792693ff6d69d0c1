#include "device.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hardware_key.h"
#include "optee_limits.h"

/* A context has room for a pointer, but not its alignment. */
_Static_assert(sizeof(TEEC_Context) == sizeof(void *), "a context holds one pointer");

struct device *device_of(const TEEC_Context *context) {
  struct device *device = NULL;
  if (context != NULL) {
    memcpy(&device, context, sizeof(*context));
  }
  return device;
}

bool device_reserve_memory(struct device *device, size_t size) {
  size_t in_use = atomic_load(&device->ta_memory_in_use);
  while (size <= OPTEE_TA_MEMORY - in_use) {
    if (atomic_compare_exchange_weak(&device->ta_memory_in_use, &in_use, in_use + size)) {
      return true;
    }
  }
  return false;
}

void device_release_memory(struct device *device, size_t size) {
  atomic_fetch_sub(&device->ta_memory_in_use, size);
}

static void free_device(struct device *device) {
  explicit_bzero(device->hardware_key, sizeof(device->hardware_key));
  if (device->state_folder >= 0) {
    close(device->state_folder);
  }
  free(device);
}

/* Above the numbers that a child's descriptors are moved to, so that no move overwrites it. */
static int open_folder(const char *name) {
  int opened = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0) {
    return -1;
  }
  int moved = fcntl(opened, F_DUPFD_CLOEXEC, STATE_FOLDER_FD + 1);
  close(opened);
  return moved;
}

/* Takes "heap=BYTES:" off the front of a name. */
static size_t take_raised_heap(const char **name) {
  static const char PREFIX[] = "heap=";
  if (strncmp(*name, PREFIX, strlen(PREFIX)) != 0) {
    return 0;
  }
  char *end = NULL;
  size_t size = strtoul(*name + strlen(PREFIX), &end, 10);
  if (*end != ':') {
    return 0;
  }
  *name = end + 1;
  return size;
}

/* The name is the state folder. There is no default, so nobody gets the simulator by accident. */
TEEC_Result TEEC_InitializeContext(const char *name, TEEC_Context *context) {
  if (name == NULL || context == NULL) {
    return TEEC_ERROR_BAD_PARAMETERS;
  }
  struct device *device = calloc(1, sizeof(*device));
  if (device == NULL) {
    return TEEC_ERROR_OUT_OF_MEMORY;
  }
  device->raised_heap = take_raised_heap(&name);
  device->state_folder = open_folder(name);
  TEEC_Result result = device->state_folder < 0 ? TEEC_ERROR_STORAGE_NOT_AVAILABLE
                                                : hardware_key_load(name, device->hardware_key);
  if (result != TEEC_SUCCESS) {
    free_device(device);
    return result;
  }
  (void)fputs("TEE simulator: no hardware protection; this machine can read every key\n", stderr);
  memcpy(context, &device, sizeof(*context));
  return TEEC_SUCCESS;
}

void TEEC_FinalizeContext(TEEC_Context *context) {
  struct device *device = device_of(context);
  if (device != NULL) {
    free_device(device);
    *context = (TEEC_Context){0};
  }
}
