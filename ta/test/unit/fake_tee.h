/* The calls that the linker's --wrap puts under a test's control. */
#pragma once

#include <tee_internal_api.h>

#include "bytes.h"

struct fake_tee {
  uint64_t monotonic_ms;
  unsigned operations_allocated;
  unsigned failing_allocation; /* Counted from 1, like the field above; 0 for none. */
  TEE_Result failure;
  TEE_Result read_failure; /* What each read of a stored object returns, unless TEE_SUCCESS. */
  struct bytes watched;
  unsigned watched_wipes; /* How many wiped regions held `watched`. */
};

extern struct fake_tee fake_tee;
