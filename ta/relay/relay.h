/* The state of one relay instance. */
#pragma once

#include "key_cache.h"
#include "relay_ta.h"
#include "storage_keys.h"
#include "trusted_clock.h"

/* OUT has the largest body: a key id, a topic and an envelope. */
#define BODY_MAX_SIZE (KEY_ID_SIZE + 2 + TOPIC_MAX_SIZE + ENVELOPE_MAX_SIZE)

struct pending_operation {
  uint8_t code;
  struct bytes shared_body; /* Still in shared memory: copy it, never look at it. */
};

struct relay {
  struct trust_root root;
  struct identity identity;
  struct trusted_clock clock;
  struct key_cache keys;
  struct aead aead;
  struct storage_keys storage;

  /* Allocated once, so that relaying a message needs no heap. */
  struct pending_operation *batch; /* RELAY_MAX_OPERATIONS */
  uint8_t *body;                   /* BODY_MAX_SIZE */
  uint8_t *content;                /* CONTENT_MAX_SIZE; all zeros between operations */
  uint8_t *resealed;               /* ENVELOPE_MAX_SIZE */
};

MUST_CHECK TEE_Result relay_create(const uint8_t device_secret[DEVICE_SECRET_SIZE],
                                   const uint8_t root_key[ED25519_KEY_SIZE], uint16_t cached_keys,
                                   struct relay **relay);

void relay_destroy(struct relay *relay);
