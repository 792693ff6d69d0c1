/* The TA's properties, under the names that OP-TEE's dev kit and the simulator look for. */
#pragma once

#include "relay_ta.h"

#define TA_UUID RELAY_TA_UUID
#define TA_FLAGS 0 /* Multi-instance: sessions share nothing, and run in parallel. */
#define TA_STACK_SIZE 0x4000
/* 0.9 MiB for the buffers in `struct relay`, and RELAY_MAX_KEY_BYTES for the keys. */
#define TA_DATA_SIZE 0x200000
