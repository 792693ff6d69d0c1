#pragma once

#include "probe_ta.h"

#define TA_UUID PROBE_TA_UUID
#define TA_FLAGS 0
#define TA_STACK_SIZE 0x4000
#define TA_DATA_SIZE 0x80000
