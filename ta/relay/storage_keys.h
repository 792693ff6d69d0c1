/*
 * The keys of stored envelopes. The secret changes with each epoch of the signed time, so the host
 * can neither hold a rotation back nor undo one. Envelopes of every epoch still open.
 */
#pragma once

#include "identity.h"

/* Stored envelopes come from every instance, past and present, and each has a salt of its own. */
#define STORAGE_OPENING_KEYS 64

struct storage_secret {
  bool is_derived;
  uint32_t epoch;
  uint8_t value[SECRET_SIZE];
};

/* Starts zeroed. */
struct storage_keys {
  struct storage_secret current;
  uint8_t current_key_id[KEY_ID_SIZE];
  struct sealing_key sealing;
  struct {
    struct storage_secret secret;
    struct opening_key key;
  } opening[STORAGE_OPENING_KEYS];
};

/* Gives what a message is sealed under at the time `now`. */
MUST_CHECK TEE_Result storage_destination(struct storage_keys *keys,
                                          const struct identity *identity, uint64_t now,
                                          struct envelope_destination *destination);

/* As envelope_open(), under the secret of the epoch that the envelope names. */
MUST_CHECK TEE_Result storage_open(struct storage_keys *keys, const struct identity *identity,
                                   const struct envelope *envelope, struct aead *aead,
                                   uint8_t *content);
