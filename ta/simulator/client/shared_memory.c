#include "shared_memory.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

_Static_assert(sizeof(struct block) <= sizeof((TEEC_SharedMemory){0}.imp), "the ABI has room");

static size_t mapped_size(const TEEC_SharedMemory *memory) {
  return memory->size > 0 ? memory->size : 1;
}

struct block block_of(const TEEC_SharedMemory *memory) {
  struct block block;
  memcpy(&block, (const void *)memory->imp, sizeof(block));
  return block;
}

TEEC_Result TEEC_AllocateSharedMemory(TEEC_Context *context, TEEC_SharedMemory *memory) {
  static atomic_uint_least64_t last_id;
  if (device_of(context) == NULL || memory == NULL || memory->flags == 0 ||
      (memory->flags & ~(TEEC_MEM_INPUT | TEEC_MEM_OUTPUT)) != 0) {
    return TEEC_ERROR_BAD_PARAMETERS;
  }
  const struct block block = {atomic_fetch_add(&last_id, 1) + 1,
                              memfd_create("propolis-shared", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
  void *buffer = MAP_FAILED;
  /* Sealed, so that neither side can shrink it under the other. */
  if (block.file >= 0 && memory->size <= UINT32_MAX &&
      ftruncate(block.file, (off_t)mapped_size(memory)) == 0 &&
      fcntl(block.file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
    buffer = mmap(NULL, mapped_size(memory), PROT_READ | PROT_WRITE, MAP_SHARED, block.file, 0);
  }
  if (buffer == MAP_FAILED) {
    if (block.file >= 0) {
      close(block.file);
    }
    memory->buffer = NULL;
    return TEEC_ERROR_OUT_OF_MEMORY;
  }
  memory->buffer = buffer;
  memcpy((void *)memory->imp, &block, sizeof(block));
  return TEEC_SUCCESS;
}

void TEEC_ReleaseSharedMemory(TEEC_SharedMemory *memory) {
  if (memory != NULL && memory->buffer != NULL) {
    munmap(memory->buffer, mapped_size(memory));
    close(block_of(memory).file);
    memory->buffer = NULL;
    memory->size = 0;
  }
}
