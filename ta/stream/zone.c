#include "zone.h"

#include "stream_ta.h"
#include "words.h"

#define PERIOD_SIZE 12
#define DAY 86400000

static int64_t start_of(struct zone zone, size_t period) {
  struct reader reader = reader_of(BYTES(zone.periods + (period * PERIOD_SIZE), PERIOD_SIZE));
  return (int64_t)read_u64(&reader);
}

static int64_t offset_of(struct zone zone, size_t period) {
  struct reader reader = reader_of(BYTES(zone.periods + (period * PERIOD_SIZE), PERIOD_SIZE));
  read_u64(&reader);
  return (int32_t)read_u32(&reader);
}

struct zone read_zone(struct reader *reader) {
  struct bytes table = read_bytes16(reader);
  struct zone zone = {table.data, table.size / PERIOD_SIZE};
  reader_require(reader, table.size % PERIOD_SIZE == 0);
  for (size_t i = 0; i < zone.count && !reader->failed; i++) {
    int64_t start = start_of(zone, i);
    /* A period outlasts any change of offset, so local times ascend from one to the next but one.
     */
    reader_require(reader,
                   i == 0 ? start == 0 : start >= start_of(zone, i - 1) + (2 * (int64_t)DAY));
    reader_require(reader, start < (int64_t)STREAM_END && offset_of(zone, i) > -DAY &&
                               offset_of(zone, i) < DAY);
  }
  return reader->failed ? UTC : zone;
}

/* The first period that ends after a time, which is its local time or UTC. */
static size_t period_at(struct zone zone, int64_t time, bool is_local) {
  size_t low = 0;
  for (size_t high = zone.count - 1; low < high;) {
    size_t middle = (low + high) / 2;
    if (start_of(zone, middle + 1) + (is_local ? offset_of(zone, middle) : 0) > time) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

uint64_t zone_clock(struct zone zone, uint64_t time) {
  if (zone.count == 0) {
    return time;
  }
  size_t period = period_at(zone, (int64_t)time, false);
  int64_t before = period == 0 ? 0 : start_of(zone, period) - 1 + offset_of(zone, period - 1);
  int64_t local = (int64_t)time + offset_of(zone, period);
  return (uint64_t)(local > before ? local : before);
}

uint64_t zone_reaching(struct zone zone, uint64_t local) {
  if (zone.count == 0 || local == 0) {
    return local;
  }
  size_t period = period_at(zone, (int64_t)local, true);
  int64_t time = (int64_t)local - offset_of(zone, period);
  return (uint64_t)(time > start_of(zone, period) ? time : start_of(zone, period));
}

int64_t zone_to_utc(struct zone zone, int64_t local, uint64_t near) {
  if (zone.count == 0) {
    return local;
  }
  size_t period = period_at(zone, (int64_t)near, false);
  if (period_at(zone, local - offset_of(zone, period), false) != period) {
    period = period_at(zone, local, true);
  }
  return local - offset_of(zone, period);
}
