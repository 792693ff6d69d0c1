#include "faults.h"

#include "keyed_operation.h"
#include "probe_ta.h"

static const uint8_t ZEROS[64] = {0};

static TEE_Result agree_with_low_order_key(void) {
  static const uint8_t PRIVATE_KEY[32] = {1};
  TEE_Attribute halves[2];
  TEE_InitRefAttribute(&halves[0], TEE_ATTR_X25519_PRIVATE_VALUE, PRIVATE_KEY, 32);
  TEE_InitRefAttribute(&halves[1], TEE_ATTR_X25519_PUBLIC_VALUE, ZEROS, 32);
  const struct key_material key = {TEE_TYPE_X25519_KEYPAIR, 256, halves, 2};
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TEE_ObjectHandle secret = TEE_HANDLE_NULL;
  TRY(keyed_operation(&operation, TEE_ALG_X25519, TEE_MODE_DERIVE, &key));
  TRY(TEE_AllocateTransientObject(TEE_TYPE_GENERIC_SECRET, 256, &secret));
  TEE_DeriveKey(operation, &halves[1], 1, secret);
  return TEE_SUCCESS;
}

static TEE_Result verify_with_key_off_the_curve(void) {
  static const uint8_t OFF_THE_CURVE[32] = {2};
  TEE_Attribute value;
  TEE_InitRefAttribute(&value, TEE_ATTR_ED25519_PUBLIC_VALUE, OFF_THE_CURVE, 32);
  const struct key_material key = {TEE_TYPE_ED25519_PUBLIC_KEY, 256, &value, 1};
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TRY(keyed_operation(&operation, TEE_ALG_ED25519, TEE_MODE_VERIFY, &key));
  return TEE_AsymmetricVerifyDigest(operation, NULL, 0, ZEROS, 1, ZEROS, 64);
}

static TEE_Result use_cipher_before_init(void) {
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TRY(TEE_AllocateOperation(&operation, TEE_ALG_AES_GCM, TEE_MODE_ENCRYPT, 128));
  TEE_AEUpdateAAD(operation, ZEROS, 1);
  return TEE_SUCCESS;
}

static TEE_Result start_mac_without_key(void) {
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TRY(TEE_AllocateOperation(&operation, TEE_ALG_HMAC_SHA256, TEE_MODE_MAC, 256));
  TEE_MACInit(operation, NULL, 0);
  return TEE_SUCCESS;
}

static TEE_Result populate_twice(void) {
  TEE_Attribute value;
  TEE_InitRefAttribute(&value, TEE_ATTR_SECRET_VALUE, ZEROS, 16);
  TEE_ObjectHandle key = TEE_HANDLE_NULL;
  TRY(TEE_AllocateTransientObject(TEE_TYPE_AES, 128, &key));
  TRY(TEE_PopulateTransientObject(key, &value, 1));
  return TEE_PopulateTransientObject(key, &value, 1);
}

static TEE_Result misuse_cipher(uint32_t command) {
  TEE_Attribute value;
  TEE_InitRefAttribute(&value, TEE_ATTR_SECRET_VALUE, ZEROS, 16);
  const struct key_material key = {TEE_TYPE_AES, 128, &value, 1};
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TRY(keyed_operation(&operation, TEE_ALG_AES_GCM, TEE_MODE_ENCRYPT, &key));
  TRY(TEE_AEInit(operation, ZEROS, 12, 128, command == PROBE_AAD_IN_PIECES ? 2 : 0, 0));
  if (command == PROBE_KEY_WHILE_RUNNING) {
    return TEE_SetOperationKey(operation, TEE_HANDLE_NULL);
  }
  if (command == PROBE_UNANNOUNCED_PAYLOAD) {
    uint8_t sealed[17];
    size_t size = 1;
    size_t tag_size = 16;
    return TEE_AEEncryptFinal(operation, ZEROS, 1, sealed, &size, sealed + 1, &tag_size);
  }
  TEE_AEUpdateAAD(operation, ZEROS, 1);
  return TEE_SUCCESS;
}

static TEE_Result read_past_block(void) {
  uint8_t *block = TEE_Malloc(1, TEE_MALLOC_FILL_ZERO);
  uint8_t copy[2];
  TEE_MemMove(copy, block, sizeof(copy));
  TEE_Free(block);
  return TEE_SUCCESS;
}

static TEE_Result overflow_integer(void) {
  volatile int32_t largest = INT32_MAX;
  largest = largest + 1;
  return TEE_SUCCESS;
}

/* A stale pointer on the stack can hide one lost block from the leak checker, but not many. */
static TEE_Result leak(void) {
  for (int i = 0; i < 100; i++) {
    (void)TEE_Malloc(1, TEE_MALLOC_FILL_ZERO);
  }
  return TEE_SUCCESS;
}

TEE_Result commit_fault(uint32_t command) {
  switch (command) {
    case PROBE_PANIC:
      TEE_Panic(TEE_ERROR_GENERIC);
      return TEE_SUCCESS;
    case PROBE_CRASH:
      __builtin_trap();
    case PROBE_UNCHECKED_X25519:
      return agree_with_low_order_key();
    case PROBE_UNCHECKED_ED25519:
      return verify_with_key_off_the_curve();
    case PROBE_CIPHER_BEFORE_INIT:
      return use_cipher_before_init();
    case PROBE_MAC_WITHOUT_KEY:
      return start_mac_without_key();
    case PROBE_POPULATE_TWICE:
      return populate_twice();
    case PROBE_READ_PAST_BLOCK:
      return read_past_block();
    case PROBE_OVERFLOW_INTEGER:
      return overflow_integer();
    case PROBE_LEAK:
      return leak();
    case PROBE_UNANNOUNCED_AAD:
    case PROBE_AAD_IN_PIECES:
    case PROBE_UNANNOUNCED_PAYLOAD:
    case PROBE_KEY_WHILE_RUNNING:
      return misuse_cipher(command);
    case PROBE_NEVER_RETURN:
      for (;;) {
      }
    default:
      return TEE_ERROR_NOT_SUPPORTED;
  }
}
