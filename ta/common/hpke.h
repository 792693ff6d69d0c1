/*
 * HPKE (RFC 9180): base mode, one message, with DHKEM(X25519, HKDF-SHA256),
 * HKDF-SHA256 and AES-128-GCM.
 */
#pragma once

#include "aead.h"
#include "x25519.h"

#define HPKE_ENC_SIZE X25519_SIZE

struct hpke_message {
  const uint8_t *enc;
  struct bytes info;
  struct bytes aad;
  struct bytes ciphertext;
};

/* TEE_ERROR_MAC_INVALID if the message is not for this recipient, is altered or has a bad `enc`. */
MUST_CHECK TEE_Result hpke_open(struct aead *aead, const struct x25519_key_pair *recipient,
                                const struct hpke_message *message, uint8_t *plaintext);

/* Writes `enc` and then the ciphertext. TEE_ERROR_SECURITY if the recipient's key has low order. */
MUST_CHECK TEE_Result hpke_seal(struct aead *aead, const uint8_t recipient[X25519_SIZE],
                                struct bytes info, struct bytes aad, struct bytes plaintext,
                                uint8_t *sealed);
