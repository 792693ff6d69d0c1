package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.CommonApi.Named;
import dev.propolis.adminapi.internal.Member.Filter;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.adminapi.internal.Member.OneOf;
import dev.propolis.adminapi.internal.Member.Range;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Rules, roles and groups, and the decisions that follow from them. */
public interface PolicyApi {
  int MAX_SHARE_GROUPS = 32;

  /**
   * A rule to add.
   *
   * @param expiresAt a time with its offset (RFC 3339)
   */
  record NewRule(
      Effect effect,
      Action action,
      @Filter String filter,
      Optional<String> expiresAt,
      @Range(max = Limits.HIGHEST_QOS) Optional<Integer> maxQos,
      Optional<Boolean> retain,
      @Range(max = MAX_SHARE_GROUPS) Optional<List<String>> shareGroups) {}

  record Rule(
      long id,
      Effect effect,
      Action action,
      @Filter String filter,
      @JsonInclude Optional<Instant> expiresAt,
      @Name Optional<String> addedBy,
      @JsonUnwrapped RuleLimits limits) {}

  /** Only the limits that hold anything back. */
  record RuleLimits(
      @Range(max = Limits.HIGHEST_QOS) Optional<Integer> maxQos,
      Optional<Boolean> retain,
      Optional<List<String>> shareGroups) {}

  record ChangedRule(@JsonUnwrapped Rule rule, @JsonUnwrapped Changed change) {}

  record ListedRule(@JsonUnwrapped Rule rule, boolean expired) {}

  record RuleList(List<ListedRule> rules) {}

  record RoleList(List<Named> roles) {}

  record GroupList(List<Named> groups) {}

  record Memberships(List<Subject> members, List<Subject> memberOf) {}

  record Question(
      Action action, String topic, @Range(max = Limits.HIGHEST_QOS) int qos, boolean retain) {}

  record Decision(
      boolean allowed,
      Reason reason,
      ProtectionLevel level,
      List<AppliedRule> decidedBy,
      List<AppliedRule> exceptions,
      List<Named> missingAttributes) {}

  enum Reason {
    ALLOW_RULE,
    DENY_RULE,
    /** An allow rule matches, but has too little time left for a token to carry it. */
    EXPIRING_RULE,
    /** Allow rules match, but each has a limit that stands against the attempt. */
    LIMIT,
    NO_RULE,
    REVOKED,
    RETIRED,
    SUSPENDED
  }

  record AppliedRule(
      @JsonUnwrapped Rule rule,
      @Filter String filledFilter,
      @JsonInclude Optional<String> role,
      @JsonInclude Optional<String> group,
      @JsonInclude Optional<Instant> since,
      @OneOf({"max_qos", "retain", "share_groups"}) Optional<List<String>> refusedBy) {}
}
