/*
 * Topic filters against brute force, over every short text of a small alphabet.
 *
 * The TA only matches topics. The broker admits a subscription by comparing two filters, and that
 * is right only if the comparison means the same topics as the TA's matching does. So the rule
 * (TopicFilter.covers and overlaps in Java) is restated here, and held against filter_matches.
 */
#include <stdio.h>
#include <string.h>

#include "harness.h"
#include "rule_index.h"
#include "seeded.h"
#include "topic.h"
#include "writer.h"

#define MAX_TEXT 32
#define MAX_LEVELS 8
#define MAX_NAMES 2048

/* A topic or a filter, both as the TA gets it and cut at each slash. */
struct name {
  char text[MAX_TEXT];
  struct bytes bytes;
  char levels[MAX_LEVELS][MAX_TEXT];
  size_t depth;
};

struct names {
  struct name *items;
  size_t count;
};

/* Texts are made of one to `max_parts` of these parts, with `separator` between them. */
struct alphabet {
  const char *const *parts;
  size_t count;
  const char *separator;
  size_t max_parts;
};

static bool level_is(const struct name *name, size_t at, const char *text) {
  return at < name->depth && strcmp(name->levels[at], text) == 0;
}

static bool level_is_wild(const struct name *name, size_t at) {
  return level_is(name, at, "+") || level_is(name, at, "#");
}

static struct name name_of(const char *text) {
  struct name name = {.bytes = test_text(text), .depth = 1};
  size_t length = 0;
  for (size_t at = 0; text[at] != '\0'; at++) {
    name.text[at] = text[at];
    if (text[at] == '/') {
      name.depth++;
      length = 0;
    } else {
      name.levels[name.depth - 1][length++] = text[at];
    }
  }
  return name;
}

static bool is_topic(const struct name *name) {
  return name->text[0] != '\0' && strpbrk(name->text, "+#") == NULL;
}

static bool is_filter(const struct name *name) {
  for (size_t at = 0; at < name->depth; at++) {
    bool in_place = level_is(name, at, "+") || (level_is(name, at, "#") && at + 1 == name->depth);
    if (strpbrk(name->levels[at], "+#") != NULL && !in_place) {
      return false;
    }
  }
  return name->text[0] != '\0';
}

/* The text whose parts are the digits of `number`. */
static struct name spell(const struct alphabet *alphabet, size_t parts, size_t number) {
  char text[MAX_TEXT] = "";
  for (size_t at = 0; at < parts; at++, number /= alphabet->count) {
    size_t used = strlen(text);
    CHECK(snprintf(text + used, sizeof(text) - used, "%s%s", at == 0 ? "" : alphabet->separator,
                   alphabet->parts[number % alphabet->count]) < (int)(sizeof(text) - used));
  }
  return name_of(text);
}

/* All the texts that `wanted` accepts. On the way, the TA must agree about what is valid. */
static struct names every(const struct alphabet *alphabet, bool (*wanted)(const struct name *)) {
  struct names names = {.items = (void *)test_alloc(MAX_NAMES * sizeof(struct name))};
  size_t texts = alphabet->count;
  for (size_t parts = 1; parts <= alphabet->max_parts; parts++, texts *= alphabet->count) {
    for (size_t number = 0; number < texts; number++) {
      struct name name = spell(alphabet, parts, number);
      note_case(name.text);
      CHECK(topic_is_valid(name.bytes) == is_topic(&name));
      CHECK(filter_is_valid(name.bytes) == is_filter(&name));
      note_case("");
      if (wanted(&name)) {
        CHECK(names.count < MAX_NAMES);
        names.items[names.count++] = name;
      }
    }
  }
  return names;
}

static void check_pair(bool holds, const struct name *first, const struct name *second) {
  static char description[3 * MAX_TEXT];
  if (!holds) {
    (void)snprintf(description, sizeof(description), "\"%s\", \"%s\"", first->text, second->text);
    note_case(description);
  }
  CHECK(holds);
}

/* [MQTT-4.7.2-1] */
static bool shuts_out(const struct name *wild, const struct name *system) {
  return level_is_wild(wild, 0) && system->text[0] == '$';
}

/* MQTT 5 section 4.7, a level at a time. The TA goes a byte at a time. */
static bool matches_by_levels(const struct name *filter, const struct name *topic) {
  if (shuts_out(filter, topic)) {
    return false;
  }
  for (size_t at = 0; at < filter->depth; at++) {
    if (level_is(filter, at, "#")) {
      return true;
    }
    if (at == topic->depth ||
        !(level_is(filter, at, "+") || level_is(topic, at, filter->levels[at]))) {
      return false;
    }
  }
  return filter->depth == topic->depth;
}

TEST(matching_agrees_with_brute_force_on_every_text_of_five_characters) {
  static const char *const CHARACTERS[] = {"a", "b", "$", "/", "+", "#"};
  const struct alphabet alphabet = {CHARACTERS, COUNT_OF(CHARACTERS), "", 5};
  struct names filters = every(&alphabet, is_filter);
  struct names topics = every(&alphabet, is_topic);
  CHECK(topics.count == 4 + 16 + 64 + 256 + 1024 && filters.count > topics.count);

  for (const struct name *filter = filters.items; filter < filters.items + filters.count;
       filter++) {
    for (const struct name *topic = topics.items; topic < topics.items + topics.count; topic++) {
      check_pair(filter_matches(filter->bytes, topic->bytes) == matches_by_levels(filter, topic),
                 filter, topic);
    }
  }
}

TEST(the_index_of_rules_decides_as_trying_each_rule_does) {
  static const char *const CHARACTERS[] = {"a", "b", "$", "/", "+", "#"};
  const struct alphabet alphabet = {CHARACTERS, COUNT_OF(CHARACTERS), "", 4};
  struct names filters = every(&alphabet, is_filter);
  struct names topics = every(&alphabet, is_topic);
  size_t allowed = 0;
  for (uint64_t round = 0; round < 200; round++) {
    uint64_t seed = round;
    struct writer rules = writer_of(test_alloc(4096), 4096);
    for (size_t i = 0; i < round; i++) {
      struct bytes filter = filters.items[next_random(&seed) % filters.count].bytes;
      write_u8(&rules, (uint8_t)(1 + (next_random(&seed) % (i % 4 == 0 ? 4 : 2))));
      write_u64(&rules, next_random(&seed) % 1000);
      write_u16(&rules, (uint16_t)filter.size);
      write_bytes(&rules, filter);
    }
    const struct policy policy = {.rules = BYTES(rules.buffer, rules.size)};
    CHECK(count_rules(policy.rules) == round);
    const struct rule_index index =
        rule_index_of(policy.rules, (void *)test_alloc(round * sizeof(struct stem)));
    enum action action = round % 2 ? ACTION_PUBLISH : ACTION_SUBSCRIBE;
    for (const struct name *topic = topics.items; topic < topics.items + topics.count; topic++) {
      uint64_t expected = 0;
      uint64_t since = 0;
      bool allows = policy_allows(&policy, action, topic->bytes, &expected);
      CHECK(rule_index_allows(&index, action, topic->bytes, &since) == allows);
      CHECK(!allows || since == expected);
      allowed += allows;
    }
  }
  CHECK(allowed > 5000);
}

TEST(a_rule_that_cannot_be_read_denies_everything) {
  for (unsigned kind = DENY_SUBSCRIBE; kind <= DENY_SUBSCRIBE + 1; kind++) {
    struct writer writer = writer_of(test_alloc(64), 64);
    for (size_t i = 0; i < 2; i++) {
      write_u8(&writer, (uint8_t)(i == 0 ? ALLOW_PUBLISH : kind));
      write_u64(&writer, 0);
      write_u16(&writer, 1);
      write_u8(&writer, '#');
    }
    for (size_t missing = 0; missing <= 1; missing++) {
      const struct bytes rules = BYTES(writer.buffer, writer.size - missing);
      const struct rule_index index =
          rule_index_of(rules, (void *)test_alloc(count_rules(rules) * sizeof(struct stem)));
      uint64_t since = 0;
      CHECK(rule_index_allows(&index, ACTION_PUBLISH, TEXT_BYTES("a"), &since) ==
            (kind == DENY_SUBSCRIBE && missing == 0));
    }
  }
}

/* No topic is empty, so these two cannot match their parent level as "a/#" matches "a". */
static struct name exact(const struct name *filter) {
  if (strcmp(filter->text, "#") == 0) {
    return name_of("+/#");
  }
  return strcmp(filter->text, "/#") == 0 ? name_of("/+/#") : *filter;
}

static bool covers(const struct name *outer, const struct name *inner) {
  if (shuts_out(outer, inner)) {
    return false;
  }
  for (size_t at = 0; at < outer->depth; at++) {
    if (level_is(outer, at, "#")) {
      return true;
    }
    if (at == inner->depth || level_is(inner, at, "#") ||
        !(level_is(outer, at, "+") || level_is(inner, at, outer->levels[at]))) {
      return false;
    }
  }
  return outer->depth == inner->depth;
}

static bool overlaps(const struct name *one, const struct name *other) {
  if (shuts_out(one, other) || shuts_out(other, one)) {
    return false;
  }
  for (size_t at = 0; at < one->depth || at < other->depth; at++) {
    if (level_is(one, at, "#") || level_is(other, at, "#")) {
      return true;
    }
    if (at == one->depth || at == other->depth ||
        !(level_is(one, at, "+") || level_is(other, at, "+") ||
          level_is(one, at, other->levels[at]))) {
      return false;
    }
  }
  return true;
}

static void check_against_matching(const struct name *outer, const struct name *inner,
                                   struct names topics) {
  bool every_topic = true;
  bool some_topic = false;
  for (const struct name *topic = topics.items; topic < topics.items + topics.count; topic++) {
    if (filter_matches(inner->bytes, topic->bytes)) {
      bool both = filter_matches(outer->bytes, topic->bytes);
      every_topic = every_topic && both;
      some_topic = some_topic || both;
    }
  }
  struct name exact_outer = exact(outer);
  struct name exact_inner = exact(inner);
  check_pair(covers(&exact_outer, &exact_inner) == every_topic, outer, inner);
  check_pair(overlaps(&exact_outer, &exact_inner) == some_topic, outer, inner);
}

TEST(the_subset_and_overlap_rules_agree_with_matching_every_topic) {
  /* The topics have one more level, and one more word, than any filter names. */
  static const char *const FILTER_LEVELS[] = {"a", "$s", "", "+", "#"};
  static const char *const TOPIC_LEVELS[] = {"a", "$s", "", "ab"};
  struct names filters =
      every(&(struct alphabet){FILTER_LEVELS, COUNT_OF(FILTER_LEVELS), "/", 3}, is_filter);
  struct names topics =
      every(&(struct alphabet){TOPIC_LEVELS, COUNT_OF(TOPIC_LEVELS), "/", 4}, is_topic);
  CHECK(filters.count == 4 + 20 + 80 && topics.count == 3 + 16 + 64 + 256);

  for (size_t outer = 0; outer < filters.count; outer++) {
    for (size_t inner = 0; inner < filters.count; inner++) {
      check_against_matching(&filters.items[outer], &filters.items[inner], topics);
    }
  }
}
