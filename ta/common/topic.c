#include "topic.h"

/* The size of the multi-byte character at `at`, or 0 if RFC 3629 section 4 forbids it. */
static size_t multibyte_size(struct bytes text, size_t at) {
  static const uint32_t SMALLEST[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  uint8_t lead = text.data[at];
  size_t size = 2U + (lead >= 0xE0) + (lead >= 0xF0);
  if (lead < 0xC0 || lead >= 0xF8 || size > text.size - at) {
    return 0;
  }
  uint32_t code_point = lead & (0x7FU >> size);
  for (size_t i = 1; i < size; i++) {
    if ((text.data[at + i] & 0xC0U) != 0x80) {
      return 0;
    }
    code_point = code_point << 6U | (text.data[at + i] & 0x3FU);
  }
  bool surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
  return code_point >= SMALLEST[size] && code_point <= 0x10FFFF && !surrogate ? size : 0;
}

/* [MQTT-4.7.3-1] to [MQTT-4.7.3-3]: not empty, no U+0000, at most 65,535 bytes of UTF-8. */
static bool is_text(struct bytes text) {
  for (size_t at = 0; at < text.size;) {
    size_t size = text.data[at] < 0x80 ? 1 : multibyte_size(text, at);
    if (size == 0 || text.data[at] == 0) {
      return false;
    }
    at += size;
  }
  return text.size >= 1 && text.size <= TOPIC_MAX_SIZE;
}

static bool is_wildcard(uint8_t character) {
  return character == '+' || character == '#';
}

bool topic_is_valid(struct bytes topic) {
  for (size_t at = 0; at < topic.size; at++) {
    if (is_wildcard(topic.data[at])) { /* [MQTT-4.7.0-1] */
      return false;
    }
  }
  return is_text(topic);
}

/* [MQTT-4.7.1-1], [MQTT-4.7.1-2]: a wildcard fills its level, and '#' comes last. */
bool filter_is_valid(struct bytes filter) {
  for (size_t at = 0; at < filter.size; at++) {
    if (!is_wildcard(filter.data[at])) {
      continue;
    }
    bool starts_level = at == 0 || filter.data[at - 1] == '/';
    bool is_last = at + 1 == filter.size;
    bool may_end_here = is_last || (filter.data[at] == '+' && filter.data[at + 1] == '/');
    if (!starts_level || !may_end_here) {
      return false;
    }
  }
  return is_text(filter);
}

bool filter_matches(struct bytes filter, struct bytes topic) {
  if (topic.data[0] == '$' && is_wildcard(filter.data[0])) { /* [MQTT-4.7.2-1] */
    return false;
  }
  size_t matched = 0;
  for (size_t at = 0; at < filter.size; at++) {
    uint8_t expected = filter.data[at];
    if (expected == '#') {
      return true;
    }
    if (expected == '+') {
      while (matched < topic.size && topic.data[matched] != '/') {
        matched++;
      }
    } else if (matched == topic.size) {
      /* Section 4.7.1.2: "a/#" also matches "a". */
      return filter.size - at == 2 && expected == '/' && filter.data[at + 1] == '#';
    } else if (topic.data[matched++] != expected) {
      return false;
    }
  }
  return matched == topic.size;
}
