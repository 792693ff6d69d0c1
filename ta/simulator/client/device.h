/* What a context stands for: one simulated chip, with its key and its secure memory. */
#pragma once

#include <stdatomic.h>

#include "channel.h"
#include "tee_client_api.h"

struct device {
  uint8_t hardware_key[HARDWARE_KEY_SIZE];
  size_t raised_heap; /* Unless 0, each instance may use this much, with no limit on the sum. */
  int state_folder;
  atomic_size_t ta_memory_in_use;
};

/* NULL unless the context is initialized. */
struct device *device_of(const TEEC_Context *context);

bool device_reserve_memory(struct device *device, size_t size);
void device_release_memory(struct device *device, size_t size);
