/*
 * An instance's whole life, with the root key of the host's choice. Input: the parameter types as
 * u16, the parameter as bytes16, a command and its types as u8 and u16, and a request.
 */
#include <stdlib.h>

#include "fuzz.h"

const unsigned fuzz_must_pass = 1U | 1U << RELAY_OP_TIME_SET | 1U << RELAY_OP_HELLO;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct reader input = reader_of(fuzz_begin(data, size));
  uint32_t open_types = read_u16(&input);
  struct bytes parameter = read_bytes16(&input);
  uint32_t command = read_u8(&input);
  uint32_t command_types = read_u16(&input);

  uint8_t *copy = parameter.size > 0 ? malloc(parameter.size) : NULL;
  TEE_MemMove(copy, parameter.data, parameter.size);
  TEE_Param params[TEE_NUM_PARAMS] = {{.memref = {copy, parameter.size}},
                                      {.memref = {NULL, size % 2}}};
  void *session = NULL;
  /* Without TA_CreateEntryPoint, which takes no input, and notices that forgeries pass. */
  if (TA_OpenSessionEntryPoint(open_types, params, &session) == TEE_SUCCESS) {
    fuzz_genuinely_passed[0] = true;
    /* There is no room for any answer. */
    FUZZ_REQUIRE(TA_InvokeCommandEntryPoint(session, command, command_types, params) !=
                 TEE_SUCCESS);
    fuzz_invoke(session, read_rest(&input));
    TA_CloseSessionEntryPoint(session);
  }

  free(copy);
  return 0;
}
