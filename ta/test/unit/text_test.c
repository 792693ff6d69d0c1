/* The reader, the writer and UTF-8, at the edges that the vectors do not reach. */
#include "harness.h"
#include "reader.h"
#include "topic.h"
#include "vectors.h"
#include "writer.h"

TEST(a_reader_stays_failed) {
  struct reader reader = reader_of(from_hex("010203"));
  CHECK(read_u32(&reader) == 0);
  CHECK(read_u8(&reader) == 0 && read_rest(&reader).size == 0);
  CHECK(!reader_finish(&reader));
}

TEST(a_reader_refuses_a_length_that_would_wrap_around) {
  struct reader reader = reader_of(from_hex("0102"));
  CHECK(read_u8(&reader) == 1);
  CHECK(read_bytes(&reader, SIZE_MAX).data == NULL && reader.failed);
}

TEST(a_writer_stops_at_its_capacity_and_stays_failed) {
  uint8_t *buffer = test_alloc(3);
  struct writer writer = writer_of(buffer, 3);
  write_u16(&writer, 0x0102);
  write_u16(&writer, 0x0304);
  write_u8(&writer, 5);
  CHECK(writer.failed && bytes_equal(BYTES(buffer, 3), from_hex("010200")));
}

TEST(topics_and_filters_are_well_formed_utf8_without_nul) {
  static const char *const VALID[] = {"01",     "7f",     "c280",     "dfbf",    "e0a080",
                                      "ed9fbf", "ee8080", "f0908080", "f48fbfbf"};
  static const char *const INVALID[] = {
      "",       "00",   "6100",   "80",     "c0af",     "c1bf",     "c2",       "c22f",
      "e09fbf", "e0a0", "eda080", "edbfbf", "f08fbfbf", "f4908080", "f8908080", "ff"};
  for (size_t i = 0; i < COUNT_OF(VALID); i++) {
    note_case(VALID[i]);
    CHECK(topic_is_valid(from_hex(VALID[i])) && filter_is_valid(from_hex(VALID[i])));
  }
  for (size_t i = 0; i < COUNT_OF(INVALID); i++) {
    note_case(INVALID[i]);
    CHECK(!topic_is_valid(from_hex(INVALID[i])) && !filter_is_valid(from_hex(INVALID[i])));
  }
}
