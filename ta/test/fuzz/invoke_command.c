/* Input: a request for the batch command, in a session that has the time. */
#include "fuzz.h"

const unsigned fuzz_must_pass = (2U << RELAY_OP_ENDORSE) - (1U << RELAY_OP_IDENTITY);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct bytes request = fuzz_begin(data, size);
  struct relay *relay = fuzz_open_relay();
  fuzz_invoke(relay, request);
  TA_CloseSessionEntryPoint(relay);
  return 0;
}
