/* The TA's heap: the C library's, held to the size that the TA declares. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

/* What OP-TEE's allocator adds to each block. */
#define BLOCK_OVERHEAD 16

size_t runtime_raised_heap;

static size_t heap_in_use;

static size_t cost_of(void *block) {
  return malloc_usable_size(block) + BLOCK_OVERHEAD;
}

void *TEE_Malloc(size_t size, uint32_t hint) {
  REQUIRE(hint == TEE_MALLOC_FILL_ZERO);
  size_t declared = ta_properties.heap_size;
  size_t room = (runtime_raised_heap > declared ? runtime_raised_heap : declared) - heap_in_use;
  void *block = size <= room ? malloc(size > 0 ? size : 1) : NULL;
  if (block == NULL || cost_of(block) > room) {
    free(block);
    return NULL;
  }
  heap_in_use += cost_of(block);

  /* At once, as on OP-TEE. calloc() would leave a page fault for each first use. */
  explicit_bzero(block, size);
  return block;
}

void TEE_Free(void *buffer) {
  if (buffer != NULL) {
    heap_in_use -= cost_of(buffer);
    free(buffer);
  }
}

void TEE_MemMove(void *destination, const void *source, size_t size) {
  if (size > 0) {
    memmove(destination, source, size);
  }
}

void TEE_MemFill(void *buffer, uint32_t value, size_t size) {
  if (size > 0) {
    memset(buffer, (uint8_t)value, size);
  }
}
