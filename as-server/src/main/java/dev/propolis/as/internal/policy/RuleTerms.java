package dev.propolis.as.internal.policy;

import static dev.propolis.adminapi.internal.PolicyApi.MAX_SHARE_GROUPS;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.PolicyApi.NewRule;
import dev.propolis.adminapi.internal.PolicyApi.RuleLimits;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a rule says, whoever has it. */
public record RuleTerms(
    Effect effect,
    Action action,
    FilterTemplate filter,
    Optional<Instant> expiresAt,
    Limits limits) {

  private static final int LAST_YEAR = 9999;

  public static RuleTerms fromRequest(NewRule rule) {
    return new RuleTerms(
        rule.effect(),
        rule.action(),
        FilterTemplate.fromRequest(rule.filter()),
        rule.expiresAt().map(RuleTerms::expiry),
        limitsOf(rule));
  }

  static Stream<RuleTerms> allow(Action action, List<String> filters) {
    return filters.stream()
        .map(FilterTemplate::fromRequest)
        .map(filter -> new RuleTerms(Effect.ALLOW, action, filter, Optional.empty(), Limits.NONE));
  }

  public boolean isLiveAt(Instant time) {
    return expiresAt.map(time::isBefore).orElse(true);
  }

  /** Returns words that are safe in a log. */
  @Override
  public String toString() {
    return inWords(Printable.of(filter.text()));
  }

  /** As {@link #toString}, but cuts nothing off the filter. */
  String inFull() {
    return inWords(Printable.whole(filter.text()));
  }

  private String inWords(String shownFilter) {
    return String.join(" ", effect.label(), action.label(), shownFilter)
        + expiresAt.map(time -> " until " + time).orElse("")
        + (limits.equals(Limits.NONE)
            ? ""
            : " " + AdminJson.MAPPER.writeValueAsString(describeLimits()));
  }

  RuleLimits describeLimits() {
    return new RuleLimits(
        Optional.of(limits.maxQos()).filter(qos -> qos < Limits.HIGHEST_QOS),
        limits.retain() ? Optional.empty() : Optional.of(false),
        limits.shareGroups().map(List::copyOf));
  }

  private static Limits limitsOf(NewRule rule) {
    if (rule.effect() == Effect.DENY
        && Stream.of(rule.maxQos(), rule.retain(), rule.shareGroups())
            .anyMatch(Optional::isPresent)) {
      throw Refusal.invalidRequest("Only an allow rule has limits; a deny rule denies all.");
    }
    if (rule.action() == Action.PUBLISH && rule.shareGroups().isPresent()) {
      throw Refusal.invalidRequest("Only a sub rule has share groups.");
    }
    if (rule.action() == Action.SUBSCRIBE && rule.retain().isPresent()) {
      throw Refusal.invalidRequest("Only a pub rule limits the retain flag.");
    }
    return new Limits(
        rule.maxQos().orElse(Limits.HIGHEST_QOS),
        rule.retain().orElse(true),
        rule.shareGroups().map(RuleTerms::groups));
  }

  private static Set<String> groups(List<String> names) {
    if (names.size() > MAX_SHARE_GROUPS) {
      throw Refusal.invalidRequest("A rule can name " + MAX_SHARE_GROUPS + " share groups.");
    }
    for (String name : names) {
      if (!Attributes.isOneLevel(name) || FilterTemplate.resemblesPlaceholder(name)) {
        throw Refusal.invalidRequest(
            "The share group '"
                + Printable.of(name)
                + "' is refused: it must be one topic level of up to 128 bytes, with no wildcard, placeholder or leading $.");
      }
    }
    return Set.copyOf(names);
  }

  private static Instant expiry(String text) {
    try {
      OffsetDateTime time = OffsetDateTime.parse(text);
      if (time.getYear() <= LAST_YEAR) {
        return time.toInstant().truncatedTo(ChronoUnit.MILLIS);
      }
    } catch (DateTimeParseException e) {
      // Reported below, without the parser's quotation of the input.
    }
    throw Refusal.invalidRequest(
        "The expiry must be a time with its offset, such as 2030-01-31T18:00:00Z.");
  }
}
