#include "identity.h"

#include "hkdf.h"
#include "writer.h"

#define STORAGE_LABEL "propolis storage v1"

static TEE_Result derive(const struct identity *identity, struct bytes info,
                         uint8_t secret[SECRET_SIZE]) {
  return hkdf(ARRAY_BYTES(identity->device_secret), ARRAY_BYTES(identity->root_key), info, secret,
              SECRET_SIZE);
}

TEE_Result identity_derive(struct identity *identity,
                           const uint8_t device_secret[DEVICE_SECRET_SIZE],
                           const uint8_t root_key[ED25519_KEY_SIZE]) {
  TEE_MemMove(identity->device_secret, device_secret, DEVICE_SECRET_SIZE);
  TEE_MemMove(identity->root_key, root_key, ED25519_KEY_SIZE);
  TRY(derive(identity, TEXT_BYTES("propolis identity v1"), identity->key_pair.private_key));
  TRY(x25519_complete(&identity->key_pair));
  TRY(derive(identity, TEXT_BYTES("propolis key store v1"), identity->key_store_secret));

  uint8_t digest[SHA256_SIZE];
  TRY(sha256(ARRAY_BYTES(identity->key_pair.public_key), digest));
  TEE_MemMove(identity->fingerprint, digest, FINGERPRINT_SIZE);
  return TEE_SUCCESS;
}

TEE_Result identity_device_key(const struct identity *identity, struct x25519_key_pair *device) {
  TRY(hkdf(ARRAY_BYTES(identity->device_secret), NO_BYTES, TEXT_BYTES("propolis device v1"),
           device->private_key, X25519_SIZE));
  return x25519_complete(device);
}

TEE_Result identity_storage_secret(const struct identity *identity, uint32_t epoch,
                                   uint8_t secret[SECRET_SIZE]) {
  uint8_t info[sizeof(STORAGE_LABEL) - 1 + sizeof(epoch)];
  struct writer writer = writer_of(info, sizeof(info));
  write_bytes(&writer, TEXT_BYTES(STORAGE_LABEL));
  write_u32(&writer, epoch);
  return derive(identity, ARRAY_BYTES(info), secret);
}

bool identity_owns(const struct identity *identity, const uint8_t key_id[KEY_ID_SIZE]) {
  return same_bytes(identity->fingerprint, key_id, FINGERPRINT_SIZE);
}
