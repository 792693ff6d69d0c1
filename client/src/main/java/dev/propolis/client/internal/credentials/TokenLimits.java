package dev.propolis.client.internal.credentials;

import com.nimbusds.jwt.SignedJWT;
import dev.propolis.client.Message;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.PolicyJson;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.text.ParseException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The limits on QoS and retain, which a JWT holds and a grant does not. The broker enforces them.
 * The client reads them only to fail a publish that would be refused without an answer.
 *
 * @param limited each takes the place of the grant's rule with the same action and filter
 */
public record TokenLimits(List<Rule> limited) {
  /** Finds none in a token that is opaque, or of a form that this release does not know. */
  public static TokenLimits of(String token) {
    try {
      JsonMembers claim =
          JsonMembers.of(SignedJWT.parse(token).getJWTClaimsSet().getClaim("propolis"), "claim");
      boolean hasLimits = claim.number("v") == 1 && claim.has("limits");
      return new TokenLimits(hasLimits ? claim.objects("limits", PolicyJson::readRule) : List.of());
    } catch (ParseException | FormatException e) {
      return new TokenLimits(List.of());
    }
  }

  /** Whether a message on a topic that {@code granted} allows is within the limits. */
  public boolean permit(Message message, Policy granted) {
    int qos = MqttMessages.toMqtt(message.qos()).getCode();
    return limited.isEmpty()
        || granted.allowed().stream()
            .filter(
                rule -> rule.action() == Action.PUBLISH && rule.filter().matches(message.topic()))
            .flatMap(this::withLimits)
            .anyMatch(rule -> rule.limits().permitsPublish(qos, message.retain()));
  }

  private Stream<Rule> withLimits(Rule right) {
    List<Rule> variants =
        limited.stream()
            .filter(rule -> rule.action() == right.action() && rule.filter().equals(right.filter()))
            .toList();
    return variants.isEmpty() ? Stream.of(right) : variants.stream();
  }
}
