/* Input: what the host has left in secure storage as bytes16, and then a request. */
#include "fuzz.h"

const unsigned fuzz_must_pass = 1U << RELAY_OP_LOAD | 1U << RELAY_OP_IN | 1U << RELAY_OP_OUT;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct reader input = reader_of(fuzz_begin(data, size));
  fuzz_set_storage(read_bytes16(&input));
  struct relay *relay = fuzz_open_relay();
  fuzz_invoke(relay, read_rest(&input));
  TA_CloseSessionEntryPoint(relay);
  return 0;
}
