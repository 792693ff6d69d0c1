/* Compiled once for each TA, against that TA's user_ta_header_defines.h. */
#include <user_ta_header_defines.h>

#include "runtime.h"

_Static_assert(TA_FLAGS == 0, "the simulator runs multi-instance TAs only");

const struct ta_properties ta_properties = {.uuid = TA_UUID, .heap_size = TA_DATA_SIZE};
