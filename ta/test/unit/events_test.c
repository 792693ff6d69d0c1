/* A batch's segments against the definition of a window. */
#include "events.h"

#include "harness.h"
#include "seeded.h"
#include "writer.h"

#define ARENA_SIZE 0x4000
#define MOST_EVENTS 6
#define VALUE_BASE 1000

static struct workspace workspace;
static struct manifest manifest;

struct sample {
  uint64_t base;
  uint64_t watermark;
  uint64_t future;
  size_t count;
  uint64_t times[MOST_EVENTS];
};

static void write_column(struct writer *writer, char name, uint8_t type, size_t width,
                         uint64_t base, const uint64_t *values, size_t count) {
  write_bytes(writer, BYTES(((const uint8_t[]){1, (uint8_t)name, type, 0, (uint8_t)width}), 5));
  base = width == sizeof(uint32_t) ? base : 0;
  write_u64(writer, base);
  for (size_t i = 0; i < count; i++) {
    uint64_t offset = values[i] - base;
    write_bytes(writer, BYTES((const uint8_t *)&offset, width));
  }
}

/* Each event's one word is its number plus VALUE_BASE. */
static struct events load(const struct sample *sample, size_t width) {
  static const uint8_t COLUMNS[] = {1, 'v', TYPE_BIGINT, 0};
  static int64_t memory[ARENA_SIZE / sizeof(int64_t)];
  workspace.arena = (struct arena){
      .memory = memory, .limit = memory + COUNT_OF(memory), .usage.size = ARENA_SIZE};
  workspace.kernels = best_kernels();
  manifest.streams[0] =
      (struct stream){.time_column = TEXT_BYTES("t"), .columns = ARRAY_BYTES(COLUMNS)};
  manifest.nodes[0].width = 1;

  uint64_t values[MOST_EVENTS];
  for (size_t i = 0; i < MOST_EVENTS; i++) {
    values[i] = VALUE_BASE + i;
  }
  struct writer writer = writer_of(test_alloc(256), 256);
  write_u16(&writer, (uint16_t)sample->count);
  write_u8(&writer, 2);
  write_column(&writer, 't', TYPE_TIMESTAMP, width, sample->base, sample->times, sample->count);
  write_column(&writer, 'v', TYPE_BIGINT, width, VALUE_BASE, values, sample->count);
  const struct batch batch = {.future = sample->future, .rest = BYTES(writer.buffer, writer.size)};
  struct events events;
  CHECK(events_load(&workspace, &manifest, 0, &batch, sample->watermark, AS_STATE, &events));
  return events;
}

/* One bit for each event. */
static unsigned events_in(const struct sample *sample, uint64_t window) {
  unsigned members = 0;
  for (size_t i = 0; i < sample->count; i++) {
    uint64_t time = sample->times[i];
    uint64_t start = window * manifest.hop;
    members |= time >= start && time < lower(start + manifest.size, sample->future) ? 1U << i : 0;
  }
  return members;
}

static unsigned cut(const struct events *events, uint64_t window) {
  struct uarray *segment = events_cut(&workspace.arena, &manifest, 0, events->array,
                                      events->share_windows, window, AS_STATE);
  CHECK(segment != NULL && segment->width == 1);
  unsigned members = 0;
  for (size_t i = 0; i < segment->rows; i++) {
    members += 1U << (uint64_t)(segment->words[i] - VALUE_BASE);
  }
  arena_retire(&workspace.arena, segment);
  return members;
}

/* An event is late if the watermark has passed the first of its windows. */
static void check_counts(const struct sample *sample, const struct events *events) {
  uint32_t late = 0;
  uint32_t future = 0;
  for (size_t i = 0; i < sample->count; i++) {
    uint64_t time = sample->times[i];
    uint64_t first_end = (windows_passed(&manifest, time) * manifest.hop) + manifest.size;
    future += time >= sample->future;
    late += time < sample->future && sample->watermark >= first_end;
  }
  CHECK(events->late == late && events->future == future);
}

TEST(a_batch_lands_in_the_windows_of_its_events_with_or_without_their_times) {
  size_t untimed = 0;
  size_t timed = 0;
  for (uint64_t round = 0; round < 3000; round++) {
    uint64_t seed = round;
    manifest.hop = 1 + (next_random(&seed) % 7);
    manifest.size = manifest.hop + (next_random(&seed) % 12);
    struct sample sample = {.base = round % 2 ? STREAM_END - 24 : 0,
                            .count = 1 + (next_random(&seed) % MOST_EVENTS)};
    uint64_t earliest = sample.base + (next_random(&seed) % 24);
    uint64_t spread = 1 + (next_random(&seed) % 5);
    sample.watermark = lower(STREAM_END - 1, round % 3 == 0 ? earliest + 3 : earliest);
    for (size_t i = 0; i < sample.count; i++) {
      sample.times[i] = lower(STREAM_END - 1, earliest + (next_random(&seed) % spread));
    }
    sample.times[0] = lower(STREAM_END - 1, earliest);
    sample.future = lower(STREAM_END, round % 5 == 0 ? earliest + 2 : STREAM_END);
    const struct events events = load(&sample, round & 2U ? sizeof(uint32_t) : sizeof(uint64_t));
    CHECK(events.array != NULL);
    check_counts(&sample, &events);
    untimed += events.share_windows;
    timed += !events.share_windows;

    uint64_t first = (sample.base - lower(sample.base, manifest.size)) / manifest.hop;
    for (uint64_t window = first; window < first + 40; window++) {
      unsigned expected = events_in(&sample, window);
      const struct window_range range = events_shared_windows(&manifest, &events);
      bool is_planned = events.share_windows
                            ? window >= range.first && window < range.until
                            : events_next_window(&manifest, events.array, window) == window &&
                                  window != STREAM_END;
      CHECK(is_planned == (expected != 0));
      CHECK(!is_planned || cut(&events, window) == expected);
    }
  }
  CHECK(untimed > 500 && timed > 500);
}

TEST(a_time_at_the_end_of_time_makes_its_batch_unusable) {
  manifest.hop = manifest.size = 10;
  for (size_t width = sizeof(uint32_t); width <= sizeof(uint64_t); width *= 2) {
    const uint64_t outside[] = {STREAM_END, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
      const struct sample sample = {.base = outside[i], .count = 1, .times = {outside[i]}};
      const struct events events = load(&sample, width);
      CHECK(events.unusable && events.array == NULL);
    }
  }
}

TEST(offsets_that_wrap_around_make_their_batch_unusable) {
  manifest.hop = manifest.size = 10;
  const uint64_t bases[] = {INT64_MAX, UINT64_MAX};
  for (size_t i = 0; i < COUNT_OF(bases); i++) {
    const struct sample sample = {.base = bases[i], .count = 2, .times = {bases[i] + 1, bases[i]}};
    const struct events events = load(&sample, sizeof(uint32_t));
    CHECK(events.unusable && events.array == NULL);
  }
}
