package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.PolicyApi.Question;
import dev.propolis.adminapi.internal.PolicyApi.Reason;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.policy.Attempt;
import dev.propolis.as.internal.policy.Explainer;
import dev.propolis.protocol.internal.policy.Limits;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;
import tools.jackson.databind.node.ObjectNode;

/** Explains a decision. The question is a POST to keep topics out of URLs. */
@ConsoleController
@RequestMapping("/console/explain")
record ExplainPage(Explainer explainer) {

  @GetMapping
  Page show(@RequestAttribute Form form) {
    return new Page("explain", "Explain").keeping(form);
  }

  @PostMapping
  View explain(@RequestAttribute Form form) {
    return form.attempt(
        () -> show(form),
        () -> {
          ObjectNode attempt =
              Json.object()
                  .put("action", form.text("action"))
                  .put("topic", form.text("topic"))
                  .put("qos", form.number("qos", "The QoS", 0, Limits.HIGHEST_QOS))
                  .put("retain", form.has("retain"));
          Explainer.Explanation explanation =
              explainer.explain(
                  form.text("client"),
                  Attempt.fromRequest(new Members(attempt).as(Question.class)));
          return show(form)
              .with("explanation", explanation)
              .with("allowed", explanation.reason() == Reason.ALLOW_RULE)
              .with("reason", inWords(explanation.reason()));
        });
  }

  private static String inWords(Reason reason) {
    return switch (reason) {
      case ALLOW_RULE -> "A rule allows it.";
      case DENY_RULE -> "A rule denies it, and deny wins.";
      case EXPIRING_RULE -> "The rule that allows it expires too soon for a token to carry it.";
      case LIMIT -> "Each rule for the topic has a limit that stands against it.";
      case NO_RULE -> "No rule allows it.";
      case REVOKED -> "The client is revoked.";
      case RETIRED -> "The client is retired.";
      case SUSPENDED -> "The client is suspended.";
    };
  }
}
