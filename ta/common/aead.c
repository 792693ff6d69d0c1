#include "aead.h"

#include "keyed_operation.h"

#define KEY_BITS (AEAD_KEY_SIZE * 8)

TEE_Result aead_create(struct aead *aead) {
  *aead = (struct aead){0};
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

static TEE_Result start(struct aead_direction *direction, TEE_ObjectHandle key_object,
                        const struct aead_context *context) {
  TRY(use_key(direction, key_object, context->key));
  TRY(TEE_AEInit(direction->operation, context->nonce, AEAD_NONCE_SIZE, AEAD_TAG_SIZE * 8, 0, 0));
  for (size_t i = 0; i < COUNT_OF(context->associated_data); i++) {
    struct bytes part = context->associated_data[i];
    if (part.size > 0) {
      TEE_AEUpdateAAD(direction->operation, part.data, part.size);
    }
  }
  return TEE_SUCCESS;
}

TEE_Result aead_seal(struct aead *aead, const struct aead_context *context, struct bytes plaintext,
                     uint8_t *sealed) {
  TRY(start(&aead->sealing, aead->key_object, context));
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
  TEE_Result result = start(&aead->opening, aead->key_object, context);
  if (result == TEE_SUCCESS) {
    uint8_t tag[AEAD_TAG_SIZE];
    TEE_MemMove(tag, sealed.data + size, sizeof(tag));
    size_t written = size;
    result = TEE_AEDecryptFinal(aead->opening.operation, sealed.data, size, plaintext, &written,
                                tag, sizeof(tag));
    if (result != TEE_SUCCESS) {
      TEE_ResetOperation(aead->opening.operation); /* A bad tag leaves it unfinished. */
    }
  }
  if (result != TEE_SUCCESS) {
    wipe(plaintext, size); /* GCM decrypts before it checks. */
  }
  return result;
}
