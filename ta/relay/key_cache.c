#include "key_cache.h"

#include "relay_ta.h"

/* The most that OP-TEE's allocator adds to a block: a header, and alignment. */
#define BLOCK_OVERHEAD 32

/* The link that points to the key, or the null link at the end of its bucket. */
static struct client_key **find(struct key_cache *cache, const uint8_t id[KEY_ID_SIZE]) {
  struct client_key **link = &cache->buckets[((size_t)id[0] << 8U | id[1]) % KEY_CACHE_BUCKETS];
  while (*link != NULL && !same_bytes((*link)->id, id, KEY_ID_SIZE)) {
    link = &(*link)->next_in_bucket;
  }
  return link;
}

static void leave_order(struct key_cache *cache, const struct client_key *key) {
  *(key->newer == NULL ? &cache->newest : &key->newer->older) = key->older;
  *(key->older == NULL ? &cache->oldest : &key->older->newer) = key->newer;
}

static void make_newest(struct key_cache *cache, struct client_key *key) {
  key->newer = NULL;
  key->older = cache->newest;
  *(key->older == NULL ? &cache->oldest : &key->older->newer) = key;
  cache->newest = key;
}

static bool evict_oldest(struct key_cache *cache) {
  if (cache->oldest == NULL) {
    return false;
  }
  key_cache_remove(cache, cache->oldest->id);
  return true;
}

/* A fragmented heap can refuse what the budget allows; evicting more mends that too. */
static struct client_key *allocate(struct key_cache *cache, size_t size) {
  do {
    if (cache->count < cache->capacity &&
        size + BLOCK_OVERHEAD <= RELAY_MAX_KEY_BYTES - cache->total_size) {
      struct client_key *key = TEE_Malloc(size, TEE_MALLOC_FILL_ZERO);
      if (key != NULL) {
        return key;
      }
    }
  } while (evict_oldest(cache));
  return NULL;
}

static struct bytes copy_to(uint8_t **next, struct bytes original) {
  struct bytes copy = {*next, original.size};
  TEE_MemMove(*next, original.data, original.size);
  *next += original.size;
  return copy;
}

TEE_Result key_cache_put(struct key_cache *cache, const uint8_t id[KEY_ID_SIZE],
                         const uint8_t secret[SECRET_SIZE], const struct grant *grant) {
  key_cache_remove(cache, id);
  size_t rules = count_rules(grant->policy.rules);
  size_t size = sizeof(struct client_key) + (rules * sizeof(struct stem)) + grant->principal.size +
                grant->policy.rules.size + grant->policy.protections.size;
  struct client_key *key = allocate(cache, size);
  if (key == NULL) {
    return TEE_ERROR_OUT_OF_MEMORY;
  }
  /* `down` stays zeroed, so it takes a fresh salt before it seals anything. */
  key->allocated_size = size;
  TEE_MemMove(key->id, id, KEY_ID_SIZE);
  TEE_MemMove(key->secret, secret, SECRET_SIZE);
  key->issued_at = grant->issued_at;
  key->expires_at = grant->expires_at;
  uint8_t *next = (uint8_t *)(key->stems + rules);
  key->principal = copy_to(&next, grant->principal);
  key->policy.rules = copy_to(&next, grant->policy.rules);
  key->policy.protections = copy_to(&next, grant->policy.protections);
  key->rules = rule_index_of(key->policy.rules, key->stems);

  *find(cache, id) = key;
  make_newest(cache, key);
  cache->count++;
  cache->total_size += size + BLOCK_OVERHEAD;
  return TEE_SUCCESS;
}

struct client_key *key_cache_get(struct key_cache *cache, const uint8_t id[KEY_ID_SIZE]) {
  struct client_key *key = *find(cache, id);
  if (key != NULL) {
    leave_order(cache, key);
    make_newest(cache, key);
  }
  return key;
}

void key_cache_remove(struct key_cache *cache, const uint8_t id[KEY_ID_SIZE]) {
  struct client_key **link = find(cache, id);
  struct client_key *key = *link;
  if (key != NULL) {
    *link = key->next_in_bucket;
    leave_order(cache, key);
    cache->count--;
    cache->total_size -= key->allocated_size + BLOCK_OVERHEAD;
    wipe(key, key->allocated_size);
    TEE_Free(key);
  }
}

void key_cache_clear(struct key_cache *cache) {
  while (evict_oldest(cache)) {
  }
}
