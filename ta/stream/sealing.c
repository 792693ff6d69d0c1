#include "sealing.h"

#include "hkdf.h"

#define SALT_OFFSET 4
#define PUBLIC_KEY_OFFSET (SALT_OFFSET + SALT_SIZE)
#define CIPHERTEXT_OFFSET (PUBLIC_KEY_OFFSET + ED25519_KEY_SIZE)

TEE_Result sealing_derive(struct sealing *sealing, const uint8_t root_key[ED25519_KEY_SIZE]) {
  uint8_t device_secret[DEVICE_SECRET_SIZE];
  TEE_Result result = device_secret_derive(TEXT_BYTES("propolis stream v1"), device_secret);
  if (result == TEE_SUCCESS) {
    result = hkdf(ARRAY_BYTES(device_secret), BYTES(root_key, ED25519_KEY_SIZE),
                  TEXT_BYTES("propolis stream sealing v1"), sealing->secret, SECRET_SIZE);
  }
  wipe(device_secret, sizeof(device_secret));
  return result;
}

/* Each salt gives a key that is used once, so the nonce is zeros. */
static TEE_Result run_cipher(const struct sealing *sealing, struct aead *aead,
                             const uint8_t *wrapped, __typeof__(aead_seal) *cipher,
                             struct bytes input, uint8_t *output) {
  uint8_t key[AEAD_KEY_SIZE];
  const struct aead_context context = {.key = key,
                                       .associated_data = {BYTES(wrapped, CIPHERTEXT_OFFSET)}};
  TEE_Result result = hkdf(ARRAY_BYTES(sealing->secret), BYTES(wrapped + SALT_OFFSET, SALT_SIZE),
                           TEXT_BYTES("propolis stream identity v1"), key, sizeof(key));
  if (result == TEE_SUCCESS) {
    result = cipher(aead, &context, input, output);
    aead_forget_keys(aead);
  }
  wipe(key, sizeof(key));
  return result;
}

TEE_Result identity_wrap(const struct sealing *sealing, struct aead *aead,
                         const struct ed25519_key_pair *identity,
                         uint8_t wrapped[WRAPPED_IDENTITY_SIZE]) {
  TEE_MemMove(wrapped, "PRW\x01", SALT_OFFSET);
  TEE_GenerateRandom(wrapped + SALT_OFFSET, SALT_SIZE);
  TEE_MemMove(wrapped + PUBLIC_KEY_OFFSET, identity->public_key, ED25519_KEY_SIZE);
  return run_cipher(sealing, aead, wrapped, aead_seal, ARRAY_BYTES(identity->private_key),
                    wrapped + CIPHERTEXT_OFFSET);
}

TEE_Result identity_unwrap(const struct sealing *sealing, struct aead *aead,
                           const uint8_t wrapped[WRAPPED_IDENTITY_SIZE],
                           struct ed25519_key_pair *identity) {
  TEE_MemMove(identity->public_key, wrapped + PUBLIC_KEY_OFFSET, ED25519_KEY_SIZE);
  return run_cipher(sealing, aead, wrapped, aead_open,
                    BYTES(wrapped + CIPHERTEXT_OFFSET, ED25519_KEY_SIZE + AEAD_TAG_SIZE),
                    identity->private_key);
}

TEE_Result partial_key(const struct sealing *sealing, const uint8_t salt[SALT_SIZE],
                       const uint8_t manifest_hash[SHA256_SIZE], const uint8_t run[RUN_SIZE],
                       uint8_t workers, uint8_t key[AEAD_KEY_SIZE]) {
  uint8_t info[96];
  struct writer writer = writer_of(info, sizeof(info));
  write_bytes(&writer, TEXT_BYTES("propolis stream partial v1"));
  write_bytes(&writer, BYTES(manifest_hash, SHA256_SIZE));
  write_bytes(&writer, BYTES(run, RUN_SIZE));
  write_u8(&writer, workers);
  return hkdf(ARRAY_BYTES(sealing->secret), BYTES(salt, SALT_SIZE), BYTES(info, writer.size), key,
              AEAD_KEY_SIZE);
}

TEE_Result snapshot_key(const struct sealing *sealing, const uint8_t salt[SALT_SIZE],
                        const uint8_t manifest_hash[SHA256_SIZE], uint8_t worker, uint8_t workers,
                        uint8_t key[AEAD_KEY_SIZE]) {
  uint8_t info[96];
  struct writer writer = writer_of(info, sizeof(info));
  write_bytes(&writer, TEXT_BYTES("propolis stream snapshot v1"));
  write_bytes(&writer, BYTES(manifest_hash, SHA256_SIZE));
  write_u8(&writer, worker);
  write_u8(&writer, workers);
  return hkdf(ARRAY_BYTES(sealing->secret), BYTES(salt, SALT_SIZE), BYTES(info, writer.size), key,
              AEAD_KEY_SIZE);
}

struct aead_context numbered_context(const uint8_t key[AEAD_KEY_SIZE], uint64_t index,
                                     struct bytes header) {
  struct aead_context context = {.key = key, .associated_data = {header}};
  struct writer nonce = writer_of(context.nonce, sizeof(context.nonce));
  write_u32(&nonce, 0);
  write_u64(&nonce, index);
  return context;
}
