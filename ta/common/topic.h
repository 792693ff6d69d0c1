/* Topic names and topic filters (MQTT 5 section 4.7). */
#pragma once

#include "bytes.h"

#define TOPIC_MAX_SIZE 65535

MUST_CHECK bool topic_is_valid(struct bytes topic);
MUST_CHECK bool filter_is_valid(struct bytes filter);

/* Both must be valid. Takes time linear in their sizes. */
MUST_CHECK bool filter_matches(struct bytes filter, struct bytes topic);
