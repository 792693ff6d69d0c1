/* Views of byte strings, and the few habits that every file here shares. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tee_internal_api.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns a failure to the caller. Only for functions that hold nothing to free or wipe. */
#define TRY(call)               \
  do {                          \
    TEE_Result tried = (call);  \
    if (tried != TEE_SUCCESS) { \
      return tried;             \
    }                           \
  } while (0)

/* Borrows its bytes. */
struct bytes {
  const uint8_t *data;
  size_t size;
};

#define BYTES(data, size) ((struct bytes){(data), (size)})
#define NO_BYTES BYTES(NULL, 0)
#define ARRAY_BYTES(array) BYTES((array), sizeof(array))
#define TEXT_BYTES(literal) BYTES((const uint8_t *)"" literal, sizeof(literal) - 1)

/* Both take a time that depends on the sizes alone. */
MUST_CHECK bool same_bytes(const uint8_t *a, const uint8_t *b, size_t size);
MUST_CHECK bool bytes_equal(struct bytes a, struct bytes b);

/* Zeroes memory in a way that the compiler cannot drop. */
void wipe(void *memory, size_t size);
