package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.CommonApi.Named;
import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.PolicyApi.AppliedRule;
import dev.propolis.adminapi.internal.PolicyApi.Decision;
import dev.propolis.adminapi.internal.PolicyApi.Question;
import dev.propolis.adminapi.internal.PolicyApi.Reason;
import dev.propolis.adminapi.internal.Subject;
import java.util.Optional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The admin route that explains a decision. It is a POST to keep topics out of URLs. */
@RestController
record ExplainController(Explainer explainer) {

  /** Explain a decision. */
  @PostMapping("/admin/v1/clients/{name}/explain")
  Decision explain(@PathVariable String name, @RequestBody Question request) {
    Attempt attempt = Attempt.fromRequest(request);
    Explainer.Explanation found = explainer.explain(name, attempt);
    return new Decision(
        found.reason() == Reason.ALLOW_RULE,
        found.reason(),
        found.level(),
        found.decidedBy().stream().map(rule -> describe(rule, attempt)).toList(),
        found.exceptions().stream().map(rule -> describe(rule, attempt)).toList(),
        found.missingAttributes().stream().map(Named::new).toList());
  }

  private static AppliedRule describe(Entitlement.Applied rule, Attempt attempt) {
    Subject owner = rule.source().owner();
    HeldRule held = rule.held();
    return new AppliedRule(
        rule.source().describe(),
        held.filter().toString(),
        owner.kind() == Subject.Kind.ROLE ? Optional.of(owner.name()) : Optional.empty(),
        rule.source().group(),
        held.effect() == Effect.ALLOW ? Optional.of(held.since()) : Optional.empty(),
        Optional.of(attempt.beyond(held.limits())).filter(limits -> !limits.isEmpty()));
  }
}
