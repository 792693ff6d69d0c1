/*
 * A grant's rules in the order of their stems, so that a message costs the same under a thousand
 * rules as under ten. A stem is the levels of a filter before its first wildcard. A rule can match
 * only a topic that starts with those levels.
 */
#pragma once

#include "policy.h"

/* Positions in the rules' bytes. */
struct stem {
  uint16_t rule;
  uint16_t start;
  uint16_t size;
};

struct rule_index {
  struct bytes rules;
  struct stem *stems;
  size_t count;
};

/* As far as they can be read. */
size_t count_rules(struct bytes rules);

/* `stems` has room for each rule. The index borrows both. If a rule cannot be read, it allows
 * nothing. */
struct rule_index rule_index_of(struct bytes rules, struct stem *stems);

/* The same answer as policy_allows(). */
MUST_CHECK bool rule_index_allows(const struct rule_index *index, enum action action,
                                  struct bytes topic, uint64_t *since);
