#include "relay.h"

static TEE_Result initialize(struct relay *relay, const uint8_t device_secret[DEVICE_SECRET_SIZE],
                             const uint8_t root_key[ED25519_KEY_SIZE]) {
  relay->batch = TEE_Malloc(RELAY_MAX_OPERATIONS * sizeof(*relay->batch), TEE_MALLOC_FILL_ZERO);
  relay->body = TEE_Malloc(BODY_MAX_SIZE, TEE_MALLOC_FILL_ZERO);
  relay->content = TEE_Malloc(CONTENT_MAX_SIZE, TEE_MALLOC_FILL_ZERO);
  relay->resealed = TEE_Malloc(ENVELOPE_MAX_SIZE, TEE_MALLOC_FILL_ZERO);
  if (!relay->batch || !relay->body || !relay->content || !relay->resealed) {
    return TEE_ERROR_OUT_OF_MEMORY;
  }
  TEE_MemMove(relay->root.public_key, root_key, ED25519_KEY_SIZE);
  TRY(aead_create(&relay->aead));
  return identity_derive(&relay->identity, device_secret, relay->root.public_key);
}

TEE_Result relay_create(const uint8_t device_secret[DEVICE_SECRET_SIZE],
                        const uint8_t root_key[ED25519_KEY_SIZE], uint16_t cached_keys,
                        struct relay **relay) {
  struct relay *created = TEE_Malloc(sizeof(*created), TEE_MALLOC_FILL_ZERO);
  if (created == NULL) {
    return TEE_ERROR_OUT_OF_MEMORY;
  }
  created->keys.capacity = cached_keys;
  TEE_Result result = initialize(created, device_secret, root_key);
  if (result != TEE_SUCCESS) {
    relay_destroy(created);
    return result;
  }
  *relay = created;
  return TEE_SUCCESS;
}

void relay_destroy(struct relay *relay) {
  key_cache_clear(&relay->keys);
  aead_destroy(&relay->aead);
  TEE_Free(relay->batch);
  TEE_Free(relay->body);
  TEE_Free(relay->content);
  TEE_Free(relay->resealed);
  wipe(relay, sizeof(*relay));
  TEE_Free(relay);
}
