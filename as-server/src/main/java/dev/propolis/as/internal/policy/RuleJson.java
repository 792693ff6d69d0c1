package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.policy.Action;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import tools.jackson.databind.node.ObjectNode;

/** Rules as the admin API reads and writes them. */
public final class RuleJson {
  private static final int LAST_YEAR = 9999;

  private RuleJson() {}

  public static RuleTerms read(Members request) {
    request.only("effect", "action", "filter", "expires_at", "max_qos", "retain", "share_groups");
    Effect effect =
        Effect.ofLabel(request.text("effect"))
            .orElseThrow(() -> Refusal.invalidRequest("The effect must be allow or deny."));
    Action action = action(request);
    return new RuleTerms(
        effect,
        action,
        FilterTemplate.fromRequest(request.text("filter")),
        request.optionalText("expires_at").map(RuleJson::expiry),
        LimitsJson.read(request, effect, action));
  }

  static Action action(Members request) {
    return Action.ofLabel(request.text("action"))
        .orElseThrow(() -> Refusal.invalidRequest("The action must be pub or sub."));
  }

  static ObjectNode write(StoredRule rule) {
    RuleTerms terms = rule.terms();
    ObjectNode json =
        Json.object()
            .put("id", rule.id())
            .put("effect", terms.effect().label)
            .put("action", terms.action().label())
            .put("filter", terms.filter().text())
            .put("expires_at", terms.expiresAt().map(Instant::toString).orElse(null));
    rule.addedBy().ifPresent(name -> json.put("added_by", name));
    return json.setAll(LimitsJson.write(terms.limits()));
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
