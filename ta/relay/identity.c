#include "identity.h"

#include "hkdf.h"
#include "writer.h"

#define FINGERPRINT_SIZE 12
#define EPOCH_0 "\0\0\0\0"

TEE_Result identity_derive(struct identity *identity,
                           const uint8_t device_secret[DEVICE_SECRET_SIZE],
                           const uint8_t root_key[ED25519_KEY_SIZE]) {
  struct bytes secret = {device_secret, DEVICE_SECRET_SIZE};
  struct bytes salt = {root_key, ED25519_KEY_SIZE};
  TRY(hkdf(secret, salt, TEXT_BYTES("propolis identity v1"), identity->key_pair.private_key,
           X25519_SIZE));
  TRY(x25519_complete(&identity->key_pair));
  TRY(hkdf(secret, salt, TEXT_BYTES("propolis storage v1" EPOCH_0), identity->storage_secret,
           SECRET_SIZE));

  uint8_t digest[SHA256_SIZE];
  TRY(sha256(ARRAY_BYTES(identity->key_pair.public_key), digest));
  struct writer key_id = writer_of(identity->storage_key_id, KEY_ID_SIZE);
  write_bytes(&key_id, BYTES(digest, FINGERPRINT_SIZE));
  write_bytes(&key_id, TEXT_BYTES(EPOCH_0));
  return TEE_SUCCESS;
}

bool identity_owns(const struct identity *identity, const uint8_t key_id[KEY_ID_SIZE]) {
  return same_bytes(identity->storage_key_id, key_id, FINGERPRINT_SIZE);
}
