/*
 * The part of the GlobalPlatform TEE Client API 1.0 that Propolis uses, in the layout of OP-TEE's
 * libteec.so.2 on 64-bit Linux. The JNI library calls it and the simulator implements it.
 * Each `imp` member belongs to the client library, and has the size that libteec gives it.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TEEC_SUCCESS 0x00000000U
#define TEEC_ERROR_STORAGE_NOT_AVAILABLE 0xF0100003U
#define TEEC_ERROR_GENERIC 0xFFFF0000U
#define TEEC_ERROR_EXCESS_DATA 0xFFFF0004U
#define TEEC_ERROR_BAD_FORMAT 0xFFFF0005U
#define TEEC_ERROR_BAD_PARAMETERS 0xFFFF0006U
#define TEEC_ERROR_ITEM_NOT_FOUND 0xFFFF0008U
#define TEEC_ERROR_NOT_SUPPORTED 0xFFFF000AU
#define TEEC_ERROR_OUT_OF_MEMORY 0xFFFF000CU
#define TEEC_ERROR_SECURITY 0xFFFF000FU
#define TEEC_ERROR_SHORT_BUFFER 0xFFFF0010U
#define TEEC_ERROR_TARGET_DEAD 0xFFFF3024U

#define TEEC_ORIGIN_API 1U
#define TEEC_ORIGIN_TEE 3U
#define TEEC_ORIGIN_TRUSTED_APP 4U

#define TEEC_LOGIN_PUBLIC 0U

#define TEEC_MEM_INPUT 1U
#define TEEC_MEM_OUTPUT 2U

#define TEEC_NONE 0x0U
#define TEEC_VALUE_INPUT 0x1U
#define TEEC_VALUE_OUTPUT 0x2U
#define TEEC_VALUE_INOUT 0x3U
#define TEEC_MEMREF_TEMP_INPUT 0x5U
#define TEEC_MEMREF_TEMP_OUTPUT 0x6U
#define TEEC_MEMREF_TEMP_INOUT 0x7U
#define TEEC_MEMREF_WHOLE 0xCU
#define TEEC_MEMREF_PARTIAL_INPUT 0xDU
#define TEEC_MEMREF_PARTIAL_OUTPUT 0xEU
#define TEEC_MEMREF_PARTIAL_INOUT 0xFU

#define TEEC_CONFIG_PAYLOAD_REF_COUNT 4
#define TEEC_PARAM_TYPES(p0, p1, p2, p3) ((p0) | (p1) << 4U | (p2) << 8U | (p3) << 12U)
#define TEEC_PARAM_TYPE_GET(types, index) ((types) >> (4U * (index)) & 0xFU)

typedef uint32_t TEEC_Result;

typedef struct {
  uint32_t imp[2];
} TEEC_Context;

typedef struct {
  void *imp[2];
} TEEC_Session;

typedef struct {
  uint32_t timeLow;
  uint16_t timeMid;
  uint16_t timeHiAndVersion;
  uint8_t clockSeqAndNode[8];
} TEEC_UUID;

typedef struct {
  void *buffer;
  size_t size;
  uint32_t flags;
  void *imp[4];
} TEEC_SharedMemory;

typedef union {
  struct {
    void *buffer;
    size_t size;
  } tmpref;
  struct {
    TEEC_SharedMemory *parent;
    size_t size;
    size_t offset;
  } memref;
  struct {
    uint32_t a;
    uint32_t b;
  } value;
} TEEC_Parameter;

typedef struct {
  uint32_t started;
  uint32_t paramTypes;
  TEEC_Parameter params[TEEC_CONFIG_PAYLOAD_REF_COUNT];
  void *imp;
} TEEC_Operation;

#pragma GCC visibility push(default)
TEEC_Result TEEC_InitializeContext(const char *name, TEEC_Context *context);
void TEEC_FinalizeContext(TEEC_Context *context);
TEEC_Result TEEC_AllocateSharedMemory(TEEC_Context *context, TEEC_SharedMemory *memory);
void TEEC_ReleaseSharedMemory(TEEC_SharedMemory *memory);
TEEC_Result TEEC_OpenSession(TEEC_Context *context, TEEC_Session *session, const TEEC_UUID *ta,
                             uint32_t login, const void *login_data, TEEC_Operation *operation,
                             uint32_t *origin);
void TEEC_CloseSession(TEEC_Session *session);
TEEC_Result TEEC_InvokeCommand(TEEC_Session *session, uint32_t command, TEEC_Operation *operation,
                               uint32_t *origin);
#pragma GCC visibility pop
