/* The relay's own keys. They follow from the device and the root key, and are never stored. */
#pragma once

#include "device_secret.h"
#include "ed25519.h"
#include "envelope.h"
#include "x25519.h"

#define FINGERPRINT_SIZE 12

struct identity {
  struct x25519_key_pair key_pair;
  uint8_t fingerprint[FINGERPRINT_SIZE];
  uint8_t key_store_secret[SECRET_SIZE];
  uint8_t device_secret[DEVICE_SECRET_SIZE];
  uint8_t root_key[ED25519_KEY_SIZE];
};

MUST_CHECK TEE_Result identity_derive(struct identity *identity,
                                      const uint8_t device_secret[DEVICE_SECRET_SIZE],
                                      const uint8_t root_key[ED25519_KEY_SIZE]);

/* The one key that is the same under every root. It only endorses, and opens nothing. */
MUST_CHECK TEE_Result identity_device_key(const struct identity *identity,
                                          struct x25519_key_pair *device);

MUST_CHECK TEE_Result identity_storage_secret(const struct identity *identity, uint32_t epoch,
                                              uint8_t secret[SECRET_SIZE]);

/* Whether a stored envelope's key id names this relay, in any epoch. */
MUST_CHECK bool identity_owns(const struct identity *identity, const uint8_t key_id[KEY_ID_SIZE]);
