/*
 * AES-128-GCM. The caller chooses the nonce and must never repeat one under a key; to seal a
 * message, use envelope.h, which does that. No argument may lie in shared memory.
 */
#pragma once

#include "bytes.h"

#define AEAD_KEY_SIZE 16
#define AEAD_NONCE_SIZE 12
#define AEAD_TAG_SIZE 16
/* Of associated data in two parts: the longest topic, and room for any header. */
#define AEAD_MAX_JOINED_SIZE 0x10400

struct aead_direction {
  TEE_OperationHandle operation;
  uint8_t key[AEAD_KEY_SIZE];
  bool has_key;
};

/* One engine serves all keys, since each handle takes memory from OP-TEE's small core heap. */
struct aead {
  struct aead_direction sealing;
  struct aead_direction opening;
  TEE_ObjectHandle key_object;
  uint8_t joined[AEAD_MAX_JOINED_SIZE];
};

struct aead_context {
  const uint8_t *key;
  uint8_t nonce[AEAD_NONCE_SIZE];
  struct bytes associated_data[2]; /* Concatenated. */
};

/* The caller calls aead_destroy(), whatever the result. */
MUST_CHECK TEE_Result aead_create(struct aead *aead);
void aead_destroy(struct aead *aead);

/* Wipes the keys that the engine keeps from its last calls. */
void aead_forget_keys(struct aead *aead);

/* Writes the ciphertext and then the tag. */
MUST_CHECK TEE_Result aead_seal(struct aead *aead, const struct aead_context *context,
                                struct bytes plaintext, uint8_t *sealed);

/* TEE_ERROR_MAC_INVALID if it is not authentic. After any failure `plaintext` holds zeros. */
MUST_CHECK TEE_Result aead_open(struct aead *aead, const struct aead_context *context,
                                struct bytes sealed, uint8_t *plaintext);
