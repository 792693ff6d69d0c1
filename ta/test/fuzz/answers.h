/* The framing that both TAs' responses share: a status and a body for each operation asked. */
#pragma once

#include "reader.h"
#include "target.h"

/* Gives `check` each answer with its operation's code, and returns the rest of the response. */
static inline struct reader fuzz_check_answers(struct bytes request, struct bytes response,
                                               void (*check)(uint8_t code, uint8_t status,
                                                             struct bytes body)) {
  struct reader asked = reader_of(request);
  struct reader answered = reader_of(response);
  read_u8(&asked);
  uint16_t count = read_u16(&asked);
  FUZZ_REQUIRE(read_u16(&answered) == count);
  for (uint16_t i = 0; i < count; i++) {
    uint8_t code = read_u8(&asked);
    read_bytes32(&asked);
    uint8_t status = read_u8(&answered);
    check(code, status, read_bytes32(&answered));
  }
  FUZZ_REQUIRE(reader_finish(&asked));
  return answered;
}
