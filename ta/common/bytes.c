#include "bytes.h"

/* GlobalPlatform does not promise that TEE_MemCompare takes constant time. */
bool same_bytes(const uint8_t *a, const uint8_t *b, size_t size) {
  unsigned difference = 0;
  for (size_t i = 0; i < size; i++) {
    difference |= (unsigned)(a[i] ^ b[i]);
    __asm__("" : "+r"(difference)); /* Hides the value, so that no early exit can be compiled. */
  }
  return difference == 0;
}

bool bytes_equal(struct bytes a, struct bytes b) {
  return a.size == b.size && same_bytes(a.data, b.data, a.size);
}

void wipe(void *memory, size_t size) {
  TEE_MemFill(memory, 0, size);
  __asm__ volatile("" : : "r"(memory) : "memory");
}
