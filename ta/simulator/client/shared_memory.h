/* Memory that an instance maps, so that a call copies nothing, as on OP-TEE. */
#pragma once

#include <stdint.h>
#include <tee_client_api.h>

struct block {
  uint64_t id; /* Never 0, and never that of another block. */
  int file;
};

struct block block_of(const TEEC_SharedMemory *memory);
