#include "key_store.h"

#include "hkdf.h"
#include "writer.h"

#define HEADER_SIZE (4 + SALT_SIZE)

/* The buffers for a message are idle during these operations. */
_Static_assert(KEY_RECORD_MAX_SIZE <= CONTENT_MAX_SIZE, "a record fits the message buffers");

struct object_id {
  uint8_t bytes[6];
};

static struct object_id id_of_slot(uint16_t slot) {
  return (struct object_id){{'k', 'e', 'y', ' ', (uint8_t)(slot >> 8U), (uint8_t)slot}};
}

/* Each record has a salt, and so a key, of its own. That lets the nonce be zero. */
static TEE_Result crypt_record(struct relay *relay, bool sealing, const uint8_t id[KEY_ID_SIZE],
                               size_t plaintext_size) {
  uint8_t *record = relay->resealed;
  uint8_t key[AEAD_KEY_SIZE];
  TEE_Result result =
      hkdf(ARRAY_BYTES(relay->identity.key_store_secret), BYTES(record + 4, SALT_SIZE),
           TEXT_BYTES("propolis key record v1"), key, sizeof(key));
  if (result == TEE_SUCCESS) {
    const struct aead_context context = {
        .key = key, .associated_data = {{record, HEADER_SIZE}, {id, KEY_ID_SIZE}}};
    uint8_t *sealed = record + HEADER_SIZE;
    result = sealing
                 ? aead_seal(&relay->aead, &context, BYTES(relay->content, plaintext_size), sealed)
                 : aead_open(&relay->aead, &context, BYTES(sealed, plaintext_size + AEAD_TAG_SIZE),
                             relay->content);
  }
  wipe(key, sizeof(key));
  return result;
}

static void write_bytes16(struct writer *writer, struct bytes value) {
  write_u16(writer, (uint16_t)value.size);
  write_bytes(writer, value);
}

TEE_Result key_store_save(struct relay *relay, uint16_t slot, const uint8_t id[KEY_ID_SIZE],
                          const uint8_t secret[SECRET_SIZE], const struct grant *grant) {
  struct writer plaintext =
      writer_of(relay->content, KEY_RECORD_MAX_SIZE - HEADER_SIZE - AEAD_TAG_SIZE);
  write_bytes(&plaintext, BYTES(secret, SECRET_SIZE));
  write_u64(&plaintext, grant->expires_at);
  write_u8(&plaintext, (uint8_t)grant->principal.size);
  write_bytes(&plaintext, grant->principal);
  write_bytes16(&plaintext, grant->policy.rules);
  write_bytes16(&plaintext, grant->policy.protections);
  write_u64(&plaintext, grant->issued_at);

  TEE_MemMove(relay->resealed, "PRS\x02", 4);
  TEE_GenerateRandom(relay->resealed + 4, SALT_SIZE);
  TEE_Result result =
      plaintext.failed ? TEE_ERROR_GENERIC : crypt_record(relay, true, id, plaintext.size);
  wipe(relay->content, plaintext.size);
  TRY(result);

  /* Given its data at creation, an object is replaced atomically. */
  struct object_id name = id_of_slot(slot);
  TEE_ObjectHandle object = TEE_HANDLE_NULL;
  TRY(TEE_CreatePersistentObject(TEE_STORAGE_PRIVATE, name.bytes, sizeof(name.bytes),
                                 TEE_DATA_FLAG_ACCESS_WRITE | TEE_DATA_FLAG_OVERWRITE,
                                 TEE_HANDLE_NULL, relay->resealed,
                                 HEADER_SIZE + plaintext.size + AEAD_TAG_SIZE, &object));
  TEE_CloseObject(object);
  return TEE_SUCCESS;
}

/* No handle outlasts its operation, since each takes memory from OP-TEE's small core heap. */
static TEE_Result read_record(struct relay *relay, uint16_t slot, size_t *size) {
  struct object_id name = id_of_slot(slot);
  TEE_ObjectHandle object = TEE_HANDLE_NULL;
  TRY(TEE_OpenPersistentObject(TEE_STORAGE_PRIVATE, name.bytes, sizeof(name.bytes),
                               TEE_DATA_FLAG_ACCESS_READ | TEE_DATA_FLAG_SHARE_READ, &object));
  TEE_Result result = TEE_ReadObjectData(object, relay->resealed, KEY_RECORD_MAX_SIZE, size);
  /* OP-TEE has closed a handle whose object it found corrupt, and closing it again panics. */
  if (result != TEE_ERROR_CORRUPT_OBJECT) {
    TEE_CloseObject(object);
  }
  return result;
}

static TEE_Result cache_record(struct relay *relay, const uint8_t id[KEY_ID_SIZE], size_t size) {
  struct reader reader = reader_of(BYTES(relay->content, size));
  const uint8_t *secret = read_bytes(&reader, SECRET_SIZE).data;
  struct grant grant = {.expires_at = read_u63(&reader)};
  grant.principal = read_name(&reader);
  grant.policy.rules = read_bytes16(&reader);
  grant.policy.protections = read_bytes16(&reader);
  /* The header is authentic by now. Version 1 does not say. */
  grant.issued_at = relay->resealed[3] == 1 ? 0 : read_u63(&reader);
  return reader_finish(&reader) ? key_cache_put(&relay->keys, id, secret, &grant)
                                : TEE_ERROR_ITEM_NOT_FOUND;
}

TEE_Result key_store_load(struct relay *relay, uint16_t slot, const uint8_t id[KEY_ID_SIZE]) {
  size_t size = 0;
  TEE_Result result = read_record(relay, slot, &size);
  if (result == TEE_ERROR_CORRUPT_OBJECT ||
      (result == TEE_SUCCESS && size < HEADER_SIZE + AEAD_TAG_SIZE)) {
    return TEE_ERROR_ITEM_NOT_FOUND;
  }
  TRY(result);

  size_t plaintext_size = size - HEADER_SIZE - AEAD_TAG_SIZE;
  result = crypt_record(relay, false, id, plaintext_size);
  if (result == TEE_SUCCESS) {
    result = cache_record(relay, id, plaintext_size);
  }
  wipe(relay->content, plaintext_size);
  return result == TEE_ERROR_MAC_INVALID ? TEE_ERROR_ITEM_NOT_FOUND : result;
}
