/* OP-TEE's system pseudo TA. */
#include <openssl/hmac.h>
#include <pta_system.h>
#include <string.h>

#include "runtime.h"

uint8_t runtime_hardware_key[HARDWARE_KEY_SIZE];

/* HMAC-SHA256 under the hardware key of the TA's UUID, in RFC 4122's order, and the label. */
static TEE_Result derive_unique_key(uint32_t types, TEE_Param params[TEE_NUM_PARAMS]) {
  if (types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT,
                               TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE) ||
      params[0].memref.size > TA_DERIVED_EXTRA_DATA_MAX_SIZE ||
      params[1].memref.size < TA_DERIVED_KEY_MIN_SIZE ||
      params[1].memref.size > TA_DERIVED_KEY_MAX_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  TEE_UUID uuid = ta_properties.uuid;
  uuid.timeLow = htobe32(uuid.timeLow);
  uuid.timeMid = htobe16(uuid.timeMid);
  uuid.timeHiAndVersion = htobe16(uuid.timeHiAndVersion);
  uint8_t message[sizeof(uuid) + TA_DERIVED_EXTRA_DATA_MAX_SIZE];
  memcpy(message, &uuid, sizeof(uuid));
  TEE_MemMove(message + sizeof(uuid), params[0].memref.buffer, params[0].memref.size);

  uint8_t key[SHA256_SIZE];
  REQUIRE(HMAC(EVP_sha256(), runtime_hardware_key, HARDWARE_KEY_SIZE, message,
               sizeof(uuid) + params[0].memref.size, key, NULL) != NULL);
  memcpy(params[1].memref.buffer, key, params[1].memref.size);
  explicit_bzero(key, sizeof(key));
  return TEE_SUCCESS;
}

TEE_Result system_pta_invoke(uint32_t command, uint32_t types, TEE_Param params[TEE_NUM_PARAMS]) {
  return command == PTA_SYSTEM_DERIVE_TA_UNIQUE_KEY ? derive_unique_key(types, params)
                                                    : TEE_ERROR_NOT_IMPLEMENTED;
}
