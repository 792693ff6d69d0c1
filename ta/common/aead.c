#include "aead.h"

#include "keyed_operation.h"
#include "writer.h"

#define KEY_BITS (AEAD_KEY_SIZE * 8)

TEE_Result aead_create(struct aead *aead) {
  TEE_MemFill(aead, 0, sizeof(*aead));
  TRY(TEE_AllocateOperation(&aead->sealing.operation, TEE_ALG_AES_GCM, TEE_MODE_ENCRYPT, KEY_BITS));
  TRY(TEE_AllocateOperation(&aead->opening.operation, TEE_ALG_AES_GCM, TEE_MODE_DECRYPT, KEY_BITS));
  return TEE_AllocateTransientObject(TEE_TYPE_AES, KEY_BITS, &aead->key_object);
}

void aead_destroy(struct aead *aead) {
  keyed_operation_free(aead->sealing.operation);
  keyed_operation_free(aead->opening.operation);
  TEE_FreeTransientObject(aead->key_object);
  wipe(aead, sizeof(*aead));
}

static void forget_key(struct aead_direction *direction) {
  (void)TEE_SetOperationKey(direction->operation, TEE_HANDLE_NULL); /* Clearing cannot fail. */
  wipe(direction->key, sizeof(direction->key));
  direction->has_key = false;
}

void aead_forget_keys(struct aead *aead) {
  forget_key(&aead->sealing);
  forget_key(&aead->opening);
}

/* Changing the key costs several system calls, and runs of messages share one. */
static TEE_Result use_key(struct aead_direction *direction, TEE_ObjectHandle object,
                          const uint8_t key[AEAD_KEY_SIZE]) {
  if (direction->has_key && same_bytes(direction->key, key, AEAD_KEY_SIZE)) {
    return TEE_SUCCESS;
  }
  TEE_Attribute secret;
  TEE_InitRefAttribute(&secret, TEE_ATTR_SECRET_VALUE, key, AEAD_KEY_SIZE);
  TEE_Result result = TEE_PopulateTransientObject(object, &secret, 1);
  if (result == TEE_SUCCESS) {
    result = TEE_SetOperationKey(direction->operation, object);
  }
  TEE_ResetTransientObject(object);
  TEE_MemMove(direction->key, key, AEAD_KEY_SIZE);
  direction->has_key = result == TEE_SUCCESS;
  return result;
}

/*
 * GlobalPlatform lets GCM ignore the sizes, but drivers of accelerators go by them: NXP's CAAM
 * keeps only as much associated data as it was told of, or as the first piece has.
 */
static TEE_Result start(struct aead *aead, struct aead_direction *direction,
                        const struct aead_context *context, size_t payload_size) {
  struct bytes associated = context->associated_data[0];
  if (context->associated_data[1].size > 0) {
    struct writer joined = writer_of(aead->joined, sizeof(aead->joined));
    write_bytes(&joined, associated);
    write_bytes(&joined, context->associated_data[1]);
    if (joined.failed) {
      return TEE_ERROR_EXCESS_DATA;
    }
    associated = BYTES(joined.buffer, joined.size);
  }
  TRY(use_key(direction, aead->key_object, context->key));
  TRY(TEE_AEInit(direction->operation, context->nonce, AEAD_NONCE_SIZE, AEAD_TAG_SIZE * 8,
                 associated.size, payload_size));
  if (associated.size > 0) {
    TEE_AEUpdateAAD(direction->operation, associated.data, associated.size);
  }
  return TEE_SUCCESS;
}

TEE_Result aead_seal(struct aead *aead, const struct aead_context *context, struct bytes plaintext,
                     uint8_t *sealed) {
  TRY(start(aead, &aead->sealing, context, plaintext.size));
  size_t size = plaintext.size;
  size_t tag_size = AEAD_TAG_SIZE;
  TEE_Result result = TEE_AEEncryptFinal(aead->sealing.operation, plaintext.data, plaintext.size,
                                         sealed, &size, sealed + plaintext.size, &tag_size);
  if (result != TEE_SUCCESS) {
    TEE_ResetOperation(aead->sealing.operation);
  }
  return result;
}

TEE_Result aead_open(struct aead *aead, const struct aead_context *context, struct bytes sealed,
                     uint8_t *plaintext) {
  if (sealed.size < AEAD_TAG_SIZE) {
    return TEE_ERROR_MAC_INVALID;
  }
  size_t size = sealed.size - AEAD_TAG_SIZE;
  TEE_Result result = start(aead, &aead->opening, context, size);
  if (result == TEE_SUCCESS) {
    uint8_t tag[AEAD_TAG_SIZE];
    TEE_MemMove(tag, sealed.data + size, sizeof(tag));
    size_t written = size;
    result = TEE_AEDecryptFinal(aead->opening.operation, sealed.data, size, plaintext, &written,
                                tag, sizeof(tag));
    if (result != TEE_SUCCESS) {
      /* A bad tag leaves it unfinished, and from OP-TEE 4.9 a change of key would then panic. */
      TEE_ResetOperation(aead->opening.operation);
    }
  }
  if (result != TEE_SUCCESS) {
    wipe(plaintext, size); /* GCM decrypts before it checks. */
  }
  return result;
}
