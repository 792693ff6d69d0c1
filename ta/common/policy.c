#include "policy.h"

#include "topic.h"

/* A second code for LEVEL_E2E. Only clients tell the two apart. */
enum { E2E_UNSIGNED = 3 };

struct protection {
  uint8_t level;
  struct bytes filter;
};

bool read_rule(struct reader *reader, struct rule *rule) {
  rule->kind = read_u8(reader);
  rule->start = read_u63(reader);
  rule->filter = read_bytes16(reader);
  reader_require(reader, rule->kind >= ALLOW_PUBLISH && rule->kind <= DENY_SUBSCRIBE);
  if (rule->kind == ALLOW_SUBSCRIBE && rule->start >= TOPIC_START_BIT) {
    rule->kind = TOPIC_START;
    rule->start -= TOPIC_START_BIT;
  }
  return !reader->failed;
}

static bool read_protection(struct reader *reader, struct protection *protection) {
  protection->level = read_u8(reader);
  protection->filter = read_bytes16(reader);
  reader_require(reader, protection->level >= LEVEL_SEALED && protection->level <= E2E_UNSIGNED);
  return !reader->failed;
}

struct policy read_policy(struct reader *reader) {
  struct policy policy;
  struct rule rule;
  size_t count = read_u16(reader);
  size_t start = reader->position;
  for (size_t i = 0; i < count && read_rule(reader, &rule); i++) {
    reader_require(reader, filter_is_valid(rule.filter));
  }
  policy.rules = reader_since(reader, start);

  struct protection protection;
  count = read_u16(reader);
  start = reader->position;
  for (size_t i = 0; i < count && read_protection(reader, &protection); i++) {
    reader_require(reader, filter_is_valid(protection.filter));
  }
  policy.protections = reader_since(reader, start);
  return policy;
}

bool rule_weigh(const struct rule *rule, enum action action, struct bytes topic, uint64_t *since) {
  uint8_t allow = action == ACTION_PUBLISH ? ALLOW_PUBLISH : ALLOW_SUBSCRIBE;
  uint8_t deny = action == ACTION_PUBLISH ? DENY_PUBLISH : DENY_SUBSCRIBE;
  if (rule->kind == allow && rule->start < *since && filter_matches(rule->filter, topic)) {
    *since = rule->start;
  }
  return rule->kind != deny || !filter_matches(rule->filter, topic);
}

bool policy_allows(const struct policy *policy, enum action action, struct bytes topic,
                   uint64_t *since) {
  *since = UINT64_MAX;
  struct reader reader = reader_of(policy->rules);
  while (!reader_finish(&reader)) {
    struct rule rule;
    if (!read_rule(&reader, &rule) || !rule_weigh(&rule, action, topic, since)) {
      return false;
    }
  }
  return *since != UINT64_MAX;
}

uint64_t policy_topic_start(const struct policy *policy, struct bytes topic) {
  struct reader reader = reader_of(policy->rules);
  struct rule rule;
  while (read_rule(&reader, &rule)) {
    if (rule.kind == TOPIC_START && filter_matches(rule.filter, topic)) {
      return rule.start;
    }
  }
  return UINT64_MAX;
}

enum protection_level policy_level(const struct policy *policy, struct bytes topic) {
  enum protection_level highest = LEVEL_PLAIN;
  struct reader reader = reader_of(policy->protections);
  struct protection protection;
  while (read_protection(&reader, &protection)) {
    if (protection.level > highest && filter_matches(protection.filter, topic)) {
      highest = protection.level == LEVEL_SEALED ? LEVEL_SEALED : LEVEL_E2E;
    }
  }
  return highest;
}
