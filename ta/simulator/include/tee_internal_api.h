/*
 * The part of the GlobalPlatform TEE Internal Core API 1.3.1 that the simulator implements.
 * A TA that needs more fails to compile, instead of behaving differently from OP-TEE.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEE_SUCCESS 0x00000000U
#define TEE_ERROR_CORRUPT_OBJECT 0xF0100001U
#define TEE_ERROR_STORAGE_NOT_AVAILABLE 0xF0100003U
#define TEE_ERROR_GENERIC 0xFFFF0000U
#define TEE_ERROR_EXCESS_DATA 0xFFFF0004U
#define TEE_ERROR_BAD_FORMAT 0xFFFF0005U
#define TEE_ERROR_BAD_PARAMETERS 0xFFFF0006U
#define TEE_ERROR_BAD_STATE 0xFFFF0007U
#define TEE_ERROR_ITEM_NOT_FOUND 0xFFFF0008U
#define TEE_ERROR_NOT_IMPLEMENTED 0xFFFF0009U
#define TEE_ERROR_NOT_SUPPORTED 0xFFFF000AU
#define TEE_ERROR_OUT_OF_MEMORY 0xFFFF000CU
#define TEE_ERROR_SECURITY 0xFFFF000FU
#define TEE_ERROR_SHORT_BUFFER 0xFFFF0010U
#define TEE_ERROR_STORAGE_NO_SPACE 0xFFFF3041U
#define TEE_ERROR_MAC_INVALID 0xFFFF3071U
#define TEE_ERROR_SIGNATURE_INVALID 0xFFFF3072U

#define TEE_NUM_PARAMS 4
#define TEE_PARAM_TYPE_NONE 0U
#define TEE_PARAM_TYPE_VALUE_INPUT 1U
#define TEE_PARAM_TYPE_VALUE_OUTPUT 2U
#define TEE_PARAM_TYPE_VALUE_INOUT 3U
#define TEE_PARAM_TYPE_MEMREF_INPUT 5U
#define TEE_PARAM_TYPE_MEMREF_OUTPUT 6U
#define TEE_PARAM_TYPE_MEMREF_INOUT 7U
#define TEE_PARAM_TYPES(t0, t1, t2, t3) ((t0) | (t1) << 4U | (t2) << 8U | (t3) << 12U)

#define TEE_HANDLE_NULL 0
#define TEE_TIMEOUT_INFINITE 0xFFFFFFFFU
#define TEE_MALLOC_FILL_ZERO 0U

#define TEE_STORAGE_PRIVATE 1U
#define TEE_DATA_FLAG_ACCESS_READ 0x001U
#define TEE_DATA_FLAG_ACCESS_WRITE 0x002U
#define TEE_DATA_FLAG_SHARE_READ 0x010U
#define TEE_DATA_FLAG_OVERWRITE 0x400U

#define TEE_MODE_ENCRYPT 0U
#define TEE_MODE_DECRYPT 1U
#define TEE_MODE_SIGN 2U
#define TEE_MODE_VERIFY 3U
#define TEE_MODE_MAC 4U
#define TEE_MODE_DIGEST 5U
#define TEE_MODE_DERIVE 6U

#define TEE_ALG_AES_GCM 0x40000810U
#define TEE_ALG_SHA256 0x50000004U
#define TEE_ALG_SHA512 0x50000006U
#define TEE_ALG_HMAC_SHA256 0x30000004U
#define TEE_ALG_ED25519 0x70006043U
#define TEE_ALG_X25519 0x80000044U

#define TEE_TYPE_DATA 0xA00000BFU
#define TEE_TYPE_AES 0xA0000010U
#define TEE_TYPE_HMAC_SHA256 0xA0000004U
#define TEE_TYPE_GENERIC_SECRET 0xA0000000U
#define TEE_TYPE_ED25519_PUBLIC_KEY 0xA0000043U
#define TEE_TYPE_ED25519_KEYPAIR 0xA1000043U
#define TEE_TYPE_X25519_KEYPAIR 0xA1000044U

#define TEE_ATTR_SECRET_VALUE 0xC0000000U
#define TEE_ATTR_ED25519_PUBLIC_VALUE 0xD0000743U
#define TEE_ATTR_ED25519_PRIVATE_VALUE 0xC0000843U
#define TEE_ATTR_X25519_PUBLIC_VALUE 0xD0000944U
#define TEE_ATTR_X25519_PRIVATE_VALUE 0xC0000A44U

typedef uint32_t TEE_Result;
typedef struct tee_object *TEE_ObjectHandle;
typedef struct tee_operation *TEE_OperationHandle;
typedef struct tee_ta_session *TEE_TASessionHandle;

typedef struct {
  uint32_t timeLow;
  uint16_t timeMid;
  uint16_t timeHiAndVersion;
  uint8_t clockSeqAndNode[8];
} TEE_UUID;

typedef union {
  struct {
    void *buffer;
    size_t size;
  } memref;
  struct {
    uint32_t a;
    uint32_t b;
  } value;
} TEE_Param;

typedef struct {
  uint32_t attributeID;
  struct {
    struct {
      const void *buffer;
      size_t length;
    } ref;
  } content;
} TEE_Attribute;

typedef struct {
  uint32_t seconds;
  uint32_t millis;
} TEE_Time;

/* Implemented by the TA. */
TEE_Result TA_CreateEntryPoint(void);
void TA_DestroyEntryPoint(void);
TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[TEE_NUM_PARAMS],
                                    void **session);
void TA_CloseSessionEntryPoint(void *session);
TEE_Result TA_InvokeCommandEntryPoint(void *session, uint32_t command, uint32_t types,
                                      TEE_Param params[TEE_NUM_PARAMS]);

_Noreturn void TEE_Panic(TEE_Result code);
void TEE_GetSystemTime(TEE_Time *time);
void TEE_GenerateRandom(void *buffer, size_t size);

TEE_Result TEE_OpenTASession(const TEE_UUID *destination, uint32_t timeout, uint32_t types,
                             TEE_Param params[TEE_NUM_PARAMS], TEE_TASessionHandle *session,
                             uint32_t *origin);
void TEE_CloseTASession(TEE_TASessionHandle session);
TEE_Result TEE_InvokeTACommand(TEE_TASessionHandle session, uint32_t timeout, uint32_t command,
                               uint32_t types, TEE_Param params[TEE_NUM_PARAMS], uint32_t *origin);

void *TEE_Malloc(size_t size, uint32_t hint);
void TEE_Free(void *buffer);
void TEE_MemMove(void *destination, const void *source, size_t size);
void TEE_MemFill(void *buffer, uint32_t value, size_t size);

TEE_Result TEE_AllocateTransientObject(uint32_t type, uint32_t max_bits, TEE_ObjectHandle *object);
void TEE_FreeTransientObject(TEE_ObjectHandle object);
void TEE_ResetTransientObject(TEE_ObjectHandle object);
void TEE_InitRefAttribute(TEE_Attribute *attribute, uint32_t id, const void *buffer, size_t length);
TEE_Result TEE_PopulateTransientObject(TEE_ObjectHandle object, const TEE_Attribute *attributes,
                                       uint32_t count);
/* Of an Ed25519 key pair. */
TEE_Result TEE_GenerateKey(TEE_ObjectHandle object, uint32_t bits, const TEE_Attribute *params,
                           uint32_t param_count);
TEE_Result TEE_GetObjectBufferAttribute(TEE_ObjectHandle object, uint32_t id, void *buffer,
                                        size_t *size);

/* With the flags to read and share, or to write and overwrite. Objects hold only data. */
TEE_Result TEE_OpenPersistentObject(uint32_t storage, const void *id, size_t id_size,
                                    uint32_t flags, TEE_ObjectHandle *object);
TEE_Result TEE_CreatePersistentObject(uint32_t storage, const void *id, size_t id_size,
                                      uint32_t flags, TEE_ObjectHandle attributes, const void *data,
                                      size_t size, TEE_ObjectHandle *object);
TEE_Result TEE_ReadObjectData(TEE_ObjectHandle object, void *buffer, size_t size, size_t *count);
void TEE_CloseObject(TEE_ObjectHandle object);

TEE_Result TEE_AllocateOperation(TEE_OperationHandle *operation, uint32_t algorithm, uint32_t mode,
                                 uint32_t max_key_bits);
void TEE_FreeOperation(TEE_OperationHandle operation);
void TEE_ResetOperation(TEE_OperationHandle operation);
TEE_Result TEE_SetOperationKey(TEE_OperationHandle operation, TEE_ObjectHandle key);

TEE_Result TEE_DigestDoFinal(TEE_OperationHandle operation, const void *chunk, size_t chunk_size,
                             void *hash, size_t *hash_size);

void TEE_MACInit(TEE_OperationHandle operation, const void *iv, size_t iv_size);
void TEE_MACUpdate(TEE_OperationHandle operation, const void *chunk, size_t chunk_size);
TEE_Result TEE_MACComputeFinal(TEE_OperationHandle operation, const void *chunk, size_t chunk_size,
                               void *mac, size_t *mac_size);

TEE_Result TEE_AEInit(TEE_OperationHandle operation, const void *nonce, size_t nonce_size,
                      uint32_t tag_bits, size_t aad_size, size_t payload_size);
void TEE_AEUpdateAAD(TEE_OperationHandle operation, const void *aad, size_t aad_size);
TEE_Result TEE_AEEncryptFinal(TEE_OperationHandle operation, const void *source, size_t source_size,
                              void *destination, size_t *destination_size, void *tag,
                              size_t *tag_size);
TEE_Result TEE_AEDecryptFinal(TEE_OperationHandle operation, const void *source, size_t source_size,
                              void *destination, size_t *destination_size, void *tag,
                              size_t tag_size);

TEE_Result TEE_AsymmetricSignDigest(TEE_OperationHandle operation, const TEE_Attribute *params,
                                    uint32_t param_count, const void *message, size_t message_size,
                                    void *signature, size_t *signature_size);
TEE_Result TEE_AsymmetricVerifyDigest(TEE_OperationHandle operation, const TEE_Attribute *params,
                                      uint32_t param_count, const void *message,
                                      size_t message_size, const void *signature,
                                      size_t signature_size);
void TEE_DeriveKey(TEE_OperationHandle operation, const TEE_Attribute *params, uint32_t param_count,
                   TEE_ObjectHandle derived);
