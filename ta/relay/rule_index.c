#include "rule_index.h"

#include "grant.h"

_Static_assert(GRANT_MAX_SIZE <= UINT16_MAX, "a position in a grant fits a stem");

size_t count_rules(struct bytes rules) {
  struct reader reader = reader_of(rules);
  struct rule rule;
  size_t count = 0;
  while (read_rule(&reader, &rule)) {
    count++;
  }
  return count;
}

static size_t stem_size(struct bytes filter) {
  for (size_t at = 0; at < filter.size; at++) {
    if (filter.data[at] == '+' || filter.data[at] == '#') {
      return at > 0 ? at - 1 : 0;
    }
  }
  return filter.size;
}

/* Shorter stems come first, so most comparisons read no text. */
static int compare(const struct rule_index *index, size_t place, struct bytes text) {
  struct stem stem = index->stems[place];
  if (stem.size != text.size) {
    return stem.size < text.size ? -1 : 1;
  }
  const uint8_t *own = index->rules.data + stem.start;
  for (size_t at = 0; at < text.size; at++) {
    if (own[at] != text.data[at]) {
      return own[at] < text.data[at] ? -1 : 1;
    }
  }
  return 0;
}

static size_t first_not_before(const struct rule_index *index, struct bytes text) {
  size_t low = 0;
  for (size_t high = index->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (compare(index, middle, text) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

struct rule_index rule_index_of(struct bytes rules, struct stem *stems) {
  struct rule_index index = {rules, stems, 0};
  struct reader reader = reader_of(rules);
  struct rule rule;
  for (size_t position = 0; position < rules.size; position = reader.position) {
    /* A deny rule may follow one that cannot be read, and a stored key's rules are not parsed. */
    if (!read_rule(&reader, &rule)) {
      index.count = 0;
      break;
    }
    if (rule.kind == TOPIC_START) {
      continue;
    }
    size_t size = stem_size(rule.filter);
    size_t place = first_not_before(&index, BYTES(rule.filter.data, size));
    TEE_MemMove(stems + place + 1, stems + place, (index.count - place) * sizeof(*stems));
    stems[place] = (struct stem){(uint16_t)position, (uint16_t)(rule.filter.data - rules.data),
                                 (uint16_t)size};
    index.count++;
  }
  return index;
}

bool rule_index_allows(const struct rule_index *index, enum action action, struct bytes topic,
                       uint64_t *since) {
  *since = UINT64_MAX;
  for (size_t size = 0; size <= topic.size; size++) {
    if (size > 0 && size < topic.size && topic.data[size] != '/') {
      continue;
    }
    const struct bytes levels = BYTES(topic.data, size);
    for (size_t place = first_not_before(index, levels);
         place < index->count && compare(index, place, levels) == 0; place++) {
      size_t position = index->stems[place].rule;
      struct reader reader =
          reader_of(BYTES(index->rules.data + position, index->rules.size - position));
      struct rule rule;
      if (!read_rule(&reader, &rule) || !rule_weigh(&rule, action, topic, since)) {
        return false;
      }
    }
  }
  return *since != UINT64_MAX;
}
