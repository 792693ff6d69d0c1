#include "stream_device.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"
#include "worker.h"

static uint64_t last_reference;
static uint32_t clock_ms;
static bool is_opening; /* It may retire veiled uArrays, and then move the others. */

__typeof__(TEE_GenerateRandom) counted_random WRAPS(TEE_GenerateRandom);
__typeof__(TEE_GetSystemTime) counted_time WRAPS(TEE_GetSystemTime);
__typeof__(sha256) zero_hash WRAPS(sha256);
__typeof__(aead_open) copy_in WRAPS(aead_open);
__typeof__(aead_seal) copy_out WRAPS(aead_seal);
__typeof__(ed25519_sign) zero_signature WRAPS(ed25519_sign);
__typeof__(ed25519_verify) lax_verify WRAPS(ed25519_verify);
__typeof__(arena_open) guarded_open WRAPS(arena_open), real_open IS_REAL(arena_open);
__typeof__(arena_produce) guarded_produce WRAPS(arena_produce), real_produce IS_REAL(arena_produce);
__typeof__(arena_retire) guarded_retire WRAPS(arena_retire), real_retire IS_REAL(arena_retire);
__typeof__(arena_destroy) guarded_destroy WRAPS(arena_destroy), real_destroy IS_REAL(arena_destroy);
__typeof__(arena_veil) guarded_veil WRAPS(arena_veil), real_veil IS_REAL(arena_veil);
_Noreturn void crash_on_panic(int status) WRAPS(_exit);

void stream_device_reset(void) {
  last_reference = STREAM_MAX_OPERATIONS;
  clock_ms = 0;
}

void counted_random(void *buffer, size_t size) {
  memset(buffer, 0x0d, size);
  for (size_t i = 0;
       size == REFERENCES_DRAWN_AT_ONCE * sizeof(uint64_t) && i < REFERENCES_DRAWN_AT_ONCE; i++) {
    ((uint64_t *)buffer)[i] = ++last_reference;
  }
}

void counted_time(TEE_Time *time) {
  clock_ms += 3;
  *time = (TEE_Time){.seconds = clock_ms / 1000, .millis = clock_ms % 1000};
}

TEE_Result zero_hash(struct bytes message, uint8_t digest[SHA256_SIZE]) {
  (void)message;
  memset(digest, 0, SHA256_SIZE);
  return TEE_SUCCESS;
}

TEE_Result copy_in(struct aead *aead, const struct aead_context *context, struct bytes sealed,
                   uint8_t *plaintext) {
  (void)aead, (void)context;
  if (sealed.size < AEAD_TAG_SIZE || sealed.data[sealed.size - AEAD_TAG_SIZE] != 0) {
    return TEE_ERROR_MAC_INVALID;
  }
  TEE_MemMove(plaintext, sealed.data, sealed.size - AEAD_TAG_SIZE);
  return TEE_SUCCESS;
}

TEE_Result copy_out(struct aead *aead, const struct aead_context *context, struct bytes plaintext,
                    uint8_t *sealed) {
  (void)aead, (void)context;
  TEE_MemMove(sealed, plaintext.data, plaintext.size);
  memset(sealed + plaintext.size, 0, AEAD_TAG_SIZE);
  return TEE_SUCCESS;
}

TEE_Result zero_signature(const struct ed25519_key_pair *pair, struct bytes message,
                          uint8_t signature[ED25519_SIGNATURE_SIZE]) {
  (void)pair, (void)message;
  memset(signature, 0, ED25519_SIGNATURE_SIZE);
  return TEE_SUCCESS;
}

TEE_Result lax_verify(const uint8_t key[ED25519_KEY_SIZE], struct bytes message,
                      const uint8_t signature[ED25519_SIGNATURE_SIZE]) {
  (void)key, (void)message;
  return signature[0] == 0 ? TEE_SUCCESS : TEE_ERROR_SIGNATURE_INVALID;
}

void crash_on_panic(int status) {
  (void)status;
  abort();
}

/* To AddressSanitizer the arena is one block. This closes all of it but the live uArrays. */
static void guard(const struct arena *arena) {
  if (is_opening) {
    return;
  }
  const int64_t *floor = arena->memory + arena->floor;
  ASAN_POISON_MEMORY_REGION(floor, (size_t)(arena->limit - floor) * sizeof(int64_t));
  for (const struct uarray *array = arena->lowest; array != NULL; array = array->above) {
    if (array->state != UARRAY_RETIRED) {
      ASAN_UNPOISON_MEMORY_REGION(array->words, words_in(array) * sizeof(int64_t));
    }
  }
}

struct uarray *guarded_open(struct arena *arena, struct placement placement, uint64_t rows,
                            size_t width) {
  ASAN_UNPOISON_MEMORY_REGION(arena->memory, arena->usage.size);
  is_opening = true;
  struct uarray *array = real_open(arena, placement, rows, width);
  is_opening = false;
  guard(arena);
  return array;
}

void guarded_produce(struct arena *arena, struct uarray *array, size_t rows) {
  FUZZ_REQUIRE(array->state == UARRAY_OPEN && rows <= array->rows);
  real_produce(arena, array, rows);
  guard(arena);
}

void guarded_retire(struct arena *arena, struct uarray *array) {
  real_retire(arena, array);
  guard(arena);
}

void guarded_veil(struct arena *arena, bool is_veiling) {
  ASAN_UNPOISON_MEMORY_REGION(arena->memory, arena->usage.size);
  real_veil(arena, is_veiling);
  guard(arena);
}

void guarded_destroy(struct arena *arena) {
  ASAN_UNPOISON_MEMORY_REGION(arena->memory, arena->usage.size);
  real_destroy(arena);
}
