#include "storage_keys.h"

#include "relay_ta.h"
#include "writer.h"

/* Moves to the epoch's secret, and wipes `derived`, which came from the old one. */
static TEE_Result move_to(struct storage_secret *secret, const struct identity *identity,
                          uint32_t epoch, void *derived, size_t derived_size) {
  if (secret->is_derived && secret->epoch == epoch) {
    return TEE_SUCCESS;
  }
  wipe(derived, derived_size);
  *secret = (struct storage_secret){.epoch = epoch};
  TRY(identity_storage_secret(identity, epoch, secret->value));
  secret->is_derived = true;
  return TEE_SUCCESS;
}

TEE_Result storage_destination(struct storage_keys *keys, const struct identity *identity,
                               uint64_t now, struct envelope_destination *destination) {
  uint32_t epoch = (uint32_t)(now / RELAY_EPOCH_MS);
  TRY(move_to(&keys->current, identity, epoch, &keys->sealing, sizeof(keys->sealing)));
  struct writer key_id = writer_of(keys->current_key_id, KEY_ID_SIZE);
  write_bytes(&key_id, ARRAY_BYTES(identity->fingerprint));
  write_u32(&key_id, epoch);
  *destination = (struct envelope_destination){LEG_STORED, keys->current_key_id,
                                               keys->current.value, &keys->sealing};
  return TEE_SUCCESS;
}

TEE_Result storage_open(struct storage_keys *keys, const struct identity *identity,
                        const struct envelope *envelope, struct aead *aead, uint8_t *content) {
  struct reader epoch = reader_of(BYTES(envelope->key_id + FINGERPRINT_SIZE, sizeof(uint32_t)));
  size_t index = envelope->salt[0] % STORAGE_OPENING_KEYS;
  struct storage_secret *secret = &keys->opening[index].secret;
  struct opening_key *key = &keys->opening[index].key;
  TRY(move_to(secret, identity, read_u32(&epoch), key, sizeof(*key)));
  return envelope_open(envelope, aead, secret->value, key, content);
}
