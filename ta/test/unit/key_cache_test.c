#include "key_cache.h"

#include "harness.h"
#include "relay_ta.h"

/* The ids fall into 16 buckets, so that a lookup has to compare the rest. */
static const uint8_t *id(unsigned number) {
  uint8_t *bytes = test_alloc(KEY_ID_SIZE);
  bytes[1] = (uint8_t)(number % 16);
  bytes[KEY_ID_SIZE - 2] = (uint8_t)(number >> 8U);
  bytes[KEY_ID_SIZE - 1] = (uint8_t)number;
  return bytes;
}

static TEE_Result put(struct key_cache *cache, unsigned number, size_t rule_bytes) {
  static const uint8_t ZEROS[GRANT_MAX_SIZE];
  const struct grant grant = {.principal = TEXT_BYTES("bed"), .policy.rules = {ZEROS, rule_bytes}};
  return key_cache_put(cache, id(number), ZEROS, &grant);
}

TEST(the_cache_keeps_the_newest_256_of_10000_keys) {
  struct key_cache cache = {.capacity = 256};
  for (unsigned i = 0; i < 10000; i++) {
    CHECK(put(&cache, i, 100) == TEE_SUCCESS);
  }
  for (unsigned i = 0; i < 10000; i++) {
    CHECK((key_cache_get(&cache, id(i)) != NULL) == (i >= 10000 - 256));
  }
  key_cache_clear(&cache);
  CHECK(cache.count == 0 && cache.total_size == 0);
}

TEST(two_thousand_ordinary_keys_fit) {
  struct key_cache cache = {.capacity = RELAY_MAX_KEYS};
  for (unsigned i = 0; i < 2000; i++) {
    CHECK(put(&cache, i, 64) == TEE_SUCCESS);
  }
  CHECK(cache.count == 2000);
  key_cache_clear(&cache);
}

TEST(small_keys_stay_within_the_byte_budget_with_their_overhead) {
  void *ballast = TEE_Malloc(0x200000 - RELAY_MAX_KEY_BYTES - 0x2000, TEE_MALLOC_FILL_ZERO);
  struct key_cache cache = {.capacity = RELAY_MAX_KEYS};
  for (unsigned i = 0; i < RELAY_MAX_KEYS; i++) {
    CHECK(put(&cache, i, 1) == TEE_SUCCESS);
  }
  void *left = TEE_Malloc(0x1000, TEE_MALLOC_FILL_ZERO);
  CHECK(ballast != NULL && left != NULL && cache.count < RELAY_MAX_KEYS);
  key_cache_clear(&cache);
  TEE_Free(left);
  TEE_Free(ballast);
}

TEST(a_key_that_is_used_outlasts_newer_ones) {
  struct key_cache cache = {.capacity = 3};
  for (unsigned i = 0; i < 10; i++) {
    CHECK(put(&cache, i, 0) == TEE_SUCCESS && key_cache_get(&cache, id(0)) != NULL);
  }
  CHECK(key_cache_get(&cache, id(7)) == NULL && key_cache_get(&cache, id(8)) != NULL);
  key_cache_clear(&cache);
}

TEST(large_grants_stay_within_the_byte_budget) {
  struct key_cache cache = {.capacity = RELAY_MAX_KEYS};
  for (unsigned i = 0; i < 30; i++) {
    CHECK(put(&cache, i, GRANT_MAX_SIZE) == TEE_SUCCESS);
    CHECK(cache.total_size <= RELAY_MAX_KEY_BYTES);
  }
  CHECK(cache.count == 21);
  key_cache_clear(&cache);
}

TEST(loading_a_key_again_replaces_it) {
  struct key_cache cache = {.capacity = RELAY_MAX_KEYS};
  CHECK(put(&cache, 1, 0) == TEE_SUCCESS && put(&cache, 1, 0) == TEE_SUCCESS);
  key_cache_remove(&cache, id(1));
  CHECK(key_cache_get(&cache, id(1)) == NULL);
}

TEST(a_full_heap_evicts_and_then_refuses) {
  void *ballast = TEE_Malloc(0x200000 - 40000, TEE_MALLOC_FILL_ZERO);
  CHECK(ballast != NULL);
  struct key_cache cache = {.capacity = RELAY_MAX_KEYS};
  CHECK(put(&cache, 1, 30000) == TEE_SUCCESS && put(&cache, 2, 30000) == TEE_SUCCESS);
  CHECK(cache.count == 1 && key_cache_get(&cache, id(2)) != NULL);
  CHECK(put(&cache, 3, GRANT_MAX_SIZE) == TEE_ERROR_OUT_OF_MEMORY);
  key_cache_clear(&cache);
  TEE_Free(ballast);
}
