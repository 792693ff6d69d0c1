/* A result's rows take the room that the log says it leaves, so it must never need that room. */
#include "audit.h"

#include "harness.h"
#include "seeded.h"

static uint8_t scratch[AUDIT_CAPACITY];

/* Values of every length make the code tables as large as they get. */
static void add_record(struct audit *audit, uint64_t *seed) {
  uint64_t fields[AUDIT_MAX_FIELDS];
  for (size_t i = 0; i < AUDIT_MAX_FIELDS; i++) {
    uint64_t value = next_random(seed);
    fields[i] = value >> (next_random(seed) % 64);
  }
  unsigned kind = (unsigned)(next_random(seed) % (RECORD_SMALL_SEGMENT + 2));
  audit_record(audit, kind > RECORD_SMALL_SEGMENT ? RECORD_RUN : kind, fields);
}

TEST(a_segment_and_one_more_record_leave_the_spare_size_free) {
  static struct audit audit;
  uint64_t seed = 1;
  for (size_t records = 0; records < 4000; records = (3 * records) + 1) {
    for (size_t i = 0; i < records && audit_has_room(&audit); i++) {
      add_record(&audit, &seed);
    }
    size_t room = AUDIT_SEGMENT_MAX_SIZE - audit_spare_size(&audit);
    add_record(&audit, &seed);
    CHECK(audit.bound + (AUDIT_SEGMENT_MAX_SIZE - AUDIT_CAPACITY) <= room);
    struct writer writer = writer_of(test_alloc(room), room);
    size_t padding = audit_flush(&audit, 0, scratch, &writer);
    CHECK(!writer.failed && writer_has_room(&writer, padding));
  }
}

TEST(a_full_log_of_values_that_grow_when_they_are_coded_fits_a_segment) {
  static struct audit audit;
  uint64_t seed = 1;
  while (audit_has_room(&audit)) {
    /* Each is stored in a byte. Coded, it has a symbol and up to six bits more. */
    uint64_t values[3];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
      values[i] = next_random(&seed) % 128;
    }
    AUDIT(&audit, RECORD_RUN + (unsigned)(next_random(&seed) % 32), values[0], values[1],
          values[2]);
  }
  size_t bound = audit.bound;
  CHECK(audit.size < bound && bound <= AUDIT_CAPACITY);
  struct writer writer = writer_of(test_alloc(bound), bound);
  (void)audit_flush(&audit, 0, scratch, &writer);
  CHECK(!writer.failed);
}

TEST(no_size_shows_when_the_averages_began_anew) {
  static struct audit audit;
  size_t sizes[2][2];
  const uint64_t windows[] = {0, STREAM_END - 1};
  for (size_t i = 0; i < 2; i++) {
    AUDIT(&audit, RECORD_CHECKPOINT, 1, 1, 9, 0, 0, windows[i]);
    sizes[i][0] = audit.bound;
    struct writer writer = writer_of(test_alloc(256), 256);
    size_t padding = audit_flush(&audit, 0, scratch, &writer);
    sizes[i][1] = writer.size + padding;
  }
  CHECK(sizes[0][0] == sizes[1][0] && sizes[0][1] == sizes[1][1]);
}
