/* The loaded client keys, each with its grant. One that is evicted comes back by LOAD or HELLO. */
#pragma once

#include "envelope.h"
#include "grant.h"
#include "rule_index.h"

#define KEY_CACHE_BUCKETS 1024

struct client_key {
  struct client_key *older;
  struct client_key *newer;
  struct client_key *next_in_bucket;
  size_t allocated_size;

  uint8_t id[KEY_ID_SIZE];
  uint8_t secret[SECRET_SIZE];
  struct opening_key up;
  struct sealing_key down;

  uint64_t issued_at;
  uint64_t expires_at;
  struct bytes principal;
  struct policy policy;
  struct rule_index rules;
  struct stem stems[]; /* The bytes that the views above point into follow these. */
};

/* A list from the most to the least recently used. Starts zeroed, but for its capacity. */
struct key_cache {
  size_t capacity;
  struct client_key *newest;
  struct client_key *oldest;
  struct client_key *buckets[KEY_CACHE_BUCKETS]; /* By the start of the id, which is a hash. */
  size_t count;
  size_t total_size;
};

/* Loads a key afresh, evicting others as needed. Fails only with TEE_ERROR_OUT_OF_MEMORY. */
MUST_CHECK TEE_Result key_cache_put(struct key_cache *cache, const uint8_t id[KEY_ID_SIZE],
                                    const uint8_t secret[SECRET_SIZE], const struct grant *grant);

/* Counts as a use. NULL if the key is not loaded; otherwise valid until the next put or removal. */
MUST_CHECK struct client_key *key_cache_get(struct key_cache *cache, const uint8_t id[KEY_ID_SIZE]);

void key_cache_remove(struct key_cache *cache, const uint8_t id[KEY_ID_SIZE]);
void key_cache_clear(struct key_cache *cache);
