#include "bytes.h"

/* Hides the value from the compiler, so that it can make no early exit of it. */
static inline uint64_t hidden(uint64_t value) {
  __asm__("" : "+r"(value));
  return value;
}

static inline uint64_t word_at(const uint8_t *bytes) {
  uint64_t word = 0;
  __builtin_memcpy(&word, bytes, sizeof(word));
  return word;
}

/* GlobalPlatform does not promise that TEE_MemCompare takes constant time. */
bool same_bytes(const uint8_t *a, const uint8_t *b, size_t size) {
  uint64_t difference = 0;
  size_t at = 0;
  for (; size - at >= sizeof(uint64_t); at += sizeof(uint64_t)) {
    difference = hidden(difference | (word_at(a + at) ^ word_at(b + at)));
  }
  for (; at < size; at++) {
    difference = hidden(difference | (uint64_t)(a[at] ^ b[at]));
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
