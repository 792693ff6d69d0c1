/* Transient objects, which hold keys. */
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

bool object_size_is_valid(uint32_t type, size_t bits) {
  switch (type) {
    case TEE_TYPE_AES:
      return bits == 128 || bits == 192 || bits == 256;
    case TEE_TYPE_HMAC_SHA256:
      return bits >= 192 && bits <= 1024 && bits % 8 == 0;
    case TEE_TYPE_GENERIC_SECRET:
      return bits > 0 && bits <= 4096 && bits % 8 == 0;
    case TEE_TYPE_ED25519_PUBLIC_KEY:
    case TEE_TYPE_ED25519_KEYPAIR:
    case TEE_TYPE_X25519_KEYPAIR:
      return bits == 256;
    default:
      return false;
  }
}

TEE_Result TEE_AllocateTransientObject(uint32_t type, uint32_t max_bits, TEE_ObjectHandle *object) {
  REQUIRE(object != NULL);
  *object = TEE_HANDLE_NULL;
  if (!object_size_is_valid(type, max_bits)) {
    return TEE_ERROR_NOT_SUPPORTED;
  }
  /* OP-TEE keeps objects in its core, outside the TA's heap. */
  *object = malloc(sizeof(**object));
  if (*object == NULL) {
    return TEE_ERROR_OUT_OF_MEMORY;
  }
  **object = (struct tee_object){.type = type, .max_bits = max_bits};
  return TEE_SUCCESS;
}

void TEE_ResetTransientObject(TEE_ObjectHandle object) {
  if (object != TEE_HANDLE_NULL) {
    explicit_bzero(object->value, object->size);
    object->size = 0;
  }
}

void TEE_FreeTransientObject(TEE_ObjectHandle object) {
  TEE_ResetTransientObject(object);
  free(object);
}

void TEE_InitRefAttribute(TEE_Attribute *attribute, uint32_t id, const void *buffer,
                          size_t length) {
  REQUIRE(attribute != NULL);
  *attribute = (TEE_Attribute){.attributeID = id, .content.ref = {buffer, length}};
}

static const TEE_Attribute *required(const TEE_Attribute *attributes, uint32_t count, uint32_t id) {
  uint32_t index = 0;
  while (index < count && attributes[index].attributeID != id) {
    index++;
  }
  REQUIRE(index < count);
  return &attributes[index];
}

static const TEE_Attribute *key_attribute(uint32_t type, const TEE_Attribute *attributes,
                                          uint32_t count) {
  if (type == TEE_TYPE_X25519_KEYPAIR) {
    /* OP-TEE demands the public half, and neither checks nor uses it. */
    const TEE_Attribute *public_half = required(attributes, count, TEE_ATTR_X25519_PUBLIC_VALUE);
    REQUIRE(count == 2 && public_half->content.ref.length == CURVE25519_SIZE);
    return required(attributes, count, TEE_ATTR_X25519_PRIVATE_VALUE);
  }
  if (type == TEE_TYPE_ED25519_KEYPAIR) {
    const TEE_Attribute *public_half = required(attributes, count, TEE_ATTR_ED25519_PUBLIC_VALUE);
    REQUIRE(count == 2 && public_half->content.ref.length == CURVE25519_SIZE);
    return required(attributes, count, TEE_ATTR_ED25519_PRIVATE_VALUE);
  }
  REQUIRE(count == 1);
  return required(
      attributes, count,
      type == TEE_TYPE_ED25519_PUBLIC_KEY ? TEE_ATTR_ED25519_PUBLIC_VALUE : TEE_ATTR_SECRET_VALUE);
}

TEE_Result TEE_PopulateTransientObject(TEE_ObjectHandle object, const TEE_Attribute *attributes,
                                       uint32_t count) {
  REQUIRE(object != TEE_HANDLE_NULL && object->size == 0 && attributes != NULL);
  const TEE_Attribute *key = key_attribute(object->type, attributes, count);
  size_t size = key->content.ref.length;
  REQUIRE(size <= object->max_bits / 8 && object_size_is_valid(object->type, size * 8));
  memcpy(object->value, key->content.ref.buffer, size);
  object->size = size;
  return TEE_SUCCESS;
}

TEE_Result TEE_GetObjectBufferAttribute(TEE_ObjectHandle object, uint32_t id, void *buffer,
                                        size_t *size) {
  REQUIRE(object != TEE_HANDLE_NULL && object->size != 0 && size != NULL);
  bool is_pair = object->type == TEE_TYPE_ED25519_KEYPAIR;
  bool is_public = is_pair && id == TEE_ATTR_ED25519_PUBLIC_VALUE;
  if (!is_public && !(is_pair && id == TEE_ATTR_ED25519_PRIVATE_VALUE) &&
      !(object->type == TEE_TYPE_GENERIC_SECRET && id == TEE_ATTR_SECRET_VALUE)) {
    return TEE_ERROR_ITEM_NOT_FOUND;
  }
  bool fits = *size >= object->size;
  *size = object->size;
  if (!fits) {
    return TEE_ERROR_SHORT_BUFFER;
  }
  if (is_public) {
    EVP_PKEY *key =
        EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, object->value, CURVE25519_SIZE);
    REQUIRE(key != NULL && EVP_PKEY_get_raw_public_key(key, buffer, size) == 1);
    EVP_PKEY_free(key);
  } else {
    memcpy(buffer, object->value, object->size);
  }
  return TEE_SUCCESS;
}

TEE_Result TEE_GenerateKey(TEE_ObjectHandle object, uint32_t bits, const TEE_Attribute *params,
                           uint32_t param_count) {
  (void)params;
  REQUIRE(object != TEE_HANDLE_NULL && object->size == 0 && param_count == 0);
  REQUIRE(object->type == TEE_TYPE_ED25519_KEYPAIR && bits == CURVE25519_SIZE * 8);
  TEE_GenerateRandom(object->value, CURVE25519_SIZE);
  object->size = CURVE25519_SIZE;
  return TEE_SUCCESS;
}
