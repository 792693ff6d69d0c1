/* The TA's properties, under the names that OP-TEE's dev kit and the simulator look for. */
#pragma once

#include "stream_ta.h"

#define TA_UUID STREAM_TA_UUID
#define TA_FLAGS 0 /* Multi-instance: sessions share nothing, and run in parallel. */
#define TA_STACK_SIZE 0x4000
#define TA_DATA_SIZE (STREAM_HEAP_OVERHEAD + STREAM_DEFAULT_ARENA)
