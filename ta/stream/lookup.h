/* A query's lookup table. It comes with each membership, sealed to the TA's identity. */
#pragma once

#include "worker.h"

/* Sets room aside for the largest table, so that a later one is never refused for want of it. */
MUST_CHECK bool lookup_reserve(struct worker *worker);

/* Opens a verified membership's table into `worker->content`, which the caller must wipe. */
MUST_CHECK enum stream_status lookup_open(struct worker *worker,
                                          const struct membership *membership, struct bytes *rows);

/* Takes the rows of a membership of that time. All that they come too late for is lost. */
void lookup_replace(struct worker *worker, struct bytes rows, uint64_t issued_at);
