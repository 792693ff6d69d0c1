package dev.propolis.tools.internal.admin;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.PolicyApi.Rule;
import dev.propolis.adminapi.internal.PolicyApi.RuleLimits;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.TopicApi.ProtectedFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;

/** Puts the server's answers into lines that are safe on a terminal. */
public final class Wording {

  private Wording() {}

  public static String change(String what, Changed change) {
    return change
        .olderGrantsExpireAt()
        .map(time -> what + "; the last older grant expires at " + time)
        .orElse(what + "; no older grant is live");
  }

  public static String protection(ProtectedFilter set) {
    return Printable.of(set.filter())
        + " is "
        + set.level().label()
        + (set.unsigned() ? ", unsigned" : "");
  }

  public static String subject(Subject subject) {
    return subject.kind().label() + " " + subject.name();
  }

  public static String rule(Rule rule) {
    return "rule %s: %s %s %s"
            .formatted(
                rule.id(),
                rule.effect().label(),
                rule.action().label(),
                Printable.whole(rule.filter()))
        + rule.expiresAt().map(time -> " until " + time).orElse("")
        + limits(rule.limits())
        + rule.addedBy().map(owner -> ", added by " + owner).orElse("");
  }

  private static String limits(RuleLimits limits) {
    return limits.maxQos().map(qos -> ", QoS up to " + qos).orElse("")
        + (limits.retain().isPresent() ? ", no retain" : "")
        + limits.shareGroups().map(Wording::sharing).orElse("");
  }

  private static String sharing(List<String> groups) {
    return groups.isEmpty()
        ? ", no sharing"
        : ", share groups " + Printable.whole(String.join(" ", groups));
  }
}
