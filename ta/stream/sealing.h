/* What only instances of this TA, on this device and under this root, can open. */
#pragma once

#include "device_secret.h"
#include "envelope.h"
#include "signature.h"
#include "stream_ta.h"

struct sealing {
  uint8_t secret[SECRET_SIZE];
};

MUST_CHECK TEE_Result sealing_derive(struct sealing *sealing,
                                     const uint8_t root_key[ED25519_KEY_SIZE]);

MUST_CHECK TEE_Result identity_wrap(const struct sealing *sealing, struct aead *aead,
                                    const struct ed25519_key_pair *identity,
                                    uint8_t wrapped[WRAPPED_IDENTITY_SIZE]);

/* TEE_ERROR_MAC_INVALID unless identity_wrap() made it. */
MUST_CHECK TEE_Result identity_unwrap(const struct sealing *sealing, struct aead *aead,
                                      const uint8_t wrapped[WRAPPED_IDENTITY_SIZE],
                                      struct ed25519_key_pair *identity);

/* The key for the partials of the one instance that drew this salt. */
MUST_CHECK TEE_Result partial_key(const struct sealing *sealing, const uint8_t salt[SALT_SIZE],
                                  const uint8_t manifest_hash[SHA256_SIZE],
                                  const uint8_t run[RUN_SIZE], uint8_t workers,
                                  uint8_t key[AEAD_KEY_SIZE]);

/* The key for the one snapshot that drew this salt. */
MUST_CHECK TEE_Result snapshot_key(const struct sealing *sealing, const uint8_t salt[SALT_SIZE],
                                   const uint8_t manifest_hash[SHA256_SIZE], uint8_t worker,
                                   uint8_t workers, uint8_t key[AEAD_KEY_SIZE]);

/* For the message with this index, among those under one such key. */
struct aead_context numbered_context(const uint8_t key[AEAD_KEY_SIZE], uint64_t index,
                                     struct bytes header);
