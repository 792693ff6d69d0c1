/* The rules and protections of a grant, evaluated in their wire form. */
#pragma once

#include "reader.h"

enum action { ACTION_PUBLISH, ACTION_SUBSCRIBE };

enum protection_level { LEVEL_PLAIN = 0, LEVEL_SEALED = 1, LEVEL_E2E = 2 };

/* Views of the two lists, without their counts. */
struct policy {
  struct bytes rules;
  struct bytes protections;
};

enum rule_kind {
  ALLOW_PUBLISH = 1,
  ALLOW_SUBSCRIBE = 2,
  DENY_PUBLISH = 3,
  DENY_SUBSCRIBE = 4,
  TOPIC_START, /* On the wire, ALLOW_SUBSCRIBE with TOPIC_START_BIT in its start. Allows nothing. */
};

#define TOPIC_START_BIT (UINT64_C(1) << 62U)

struct rule {
  uint8_t kind;
  uint64_t start;
  struct bytes filter;
};

MUST_CHECK bool read_rule(struct reader *reader, struct rule *rule);

/* False if the rule denies the action. If it allows it from before `since`, that moves back. */
MUST_CHECK bool rule_weigh(const struct rule *rule, enum action action, struct bytes topic,
                           uint64_t *since);

/* Reads both lists, and checks each code and filter in them. */
struct policy read_policy(struct reader *reader);

/* The topic must be valid. If the action is allowed, `since` is when that right began. */
MUST_CHECK bool policy_allows(const struct policy *policy, enum action action, struct bytes topic,
                              uint64_t *since);

/* The first topic start that matches the topic, or UINT64_MAX. It reads every rule before that. */
MUST_CHECK uint64_t policy_topic_start(const struct policy *policy, struct bytes topic);

MUST_CHECK enum protection_level policy_level(const struct policy *policy, struct bytes topic);
