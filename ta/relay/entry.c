/* The relay's GlobalPlatform entry points. */
#include "batch.h"
#include "parameters.h"
#include "self_test.h"

#define OPEN_PARAMETER_MAX_SIZE (ED25519_KEY_SIZE + 2)

TEE_Result TA_CreateEntryPoint(void) {
  return self_test();
}

void TA_DestroyEntryPoint(void) {
}

TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[TEE_NUM_PARAMS],
                                    void **session) {
  if (!is_one_input(types, params) || params[0].memref.size > OPEN_PARAMETER_MAX_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  /* One copy, so that the root that the keys derive from is the root that is trusted. */
  uint8_t copy[OPEN_PARAMETER_MAX_SIZE];
  struct reader reader = reader_of(BYTES(copy, params[0].memref.size));
  TEE_MemMove(copy, params[0].memref.buffer, reader.input.size);
  const uint8_t *root_key = read_bytes(&reader, ED25519_KEY_SIZE).data;
  uint16_t cached_keys = reader.input.size > ED25519_KEY_SIZE ? read_u16(&reader) : RELAY_MAX_KEYS;
  if (!reader_finish(&reader) || cached_keys == 0 || cached_keys > RELAY_MAX_KEYS) {
    return TEE_ERROR_BAD_PARAMETERS;
  }

  uint8_t device_secret[DEVICE_SECRET_SIZE];
  struct relay *relay = NULL;
  TEE_Result result = device_secret_derive(TEXT_BYTES("propolis relay v1"), device_secret);
  if (result == TEE_SUCCESS) {
    result = relay_create(device_secret, root_key, cached_keys, &relay);
  }
  wipe(device_secret, sizeof(device_secret));
  *session = relay;
  return result;
}

void TA_CloseSessionEntryPoint(void *session) {
  relay_destroy(session);
}

TEE_Result TA_InvokeCommandEntryPoint(void *session, uint32_t command, uint32_t types,
                                      TEE_Param params[TEE_NUM_PARAMS]) {
  if (command != RELAY_COMMAND_BATCH) {
    return TEE_ERROR_NOT_SUPPORTED;
  }
  if (!is_input_and_output(types, params)) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  return batch_run(session, BYTES(params[0].memref.buffer, params[0].memref.size),
                   params[1].memref.buffer, &params[1].memref.size);
}
