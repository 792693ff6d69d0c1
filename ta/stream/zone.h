/* A time zone, as the manifest's table of offsets gives it. All times are milliseconds. */
#pragma once

#include "reader.h"

/* Each period is its start as u64, and its offset as i32. */
struct zone {
  const uint8_t *periods;
  size_t count;
};

#define UTC ((struct zone){NULL, 0})

struct zone read_zone(struct reader *reader);

/* The latest local time that clocks have shown. It stands still while they repeat an hour. */
uint64_t zone_clock(struct zone zone, uint64_t time);

/* The first time at which zone_clock() has reached a local time. */
uint64_t zone_reaching(struct zone zone, uint64_t local);

/* When clocks show a local time. If they do so twice, the time that has the offset of `near`. */
int64_t zone_to_utc(struct zone zone, int64_t local, uint64_t near);
