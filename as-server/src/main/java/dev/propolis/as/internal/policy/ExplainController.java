package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import java.util.List;
import java.util.Locale;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The admin route that explains a decision. It is a POST to keep topics out of URLs. */
@RestController
class ExplainController {
  private final Explainer explainer;

  ExplainController(Explainer explainer) {
    this.explainer = explainer;
  }

  @PostMapping("/admin/v1/clients/{client}/explain")
  ResponseEntity<byte[]> explain(@PathVariable String client, @RequestAttribute Body body) {
    Attempt attempt = Attempt.read(body.json().only("action", "topic", "qos", "retain"));
    Explainer.Explanation explanation = explainer.explain(client, attempt);
    ObjectNode answer =
        Json.object()
            .put("allowed", explanation.reason() == Explainer.Reason.ALLOW_RULE)
            .put("reason", explanation.reason().name().toLowerCase(Locale.ROOT))
            .put("level", explanation.level().label());
    answer.putArray("decided_by").addAll(toJson(explanation.decidedBy(), attempt));
    answer.putArray("exceptions").addAll(toJson(explanation.exceptions(), attempt));
    ArrayNode missing = answer.putArray("missing_attributes");
    explanation.missingAttributes().forEach(name -> missing.addObject().put("name", name));
    return Json.ok(answer);
  }

  private static List<ObjectNode> toJson(List<Entitlement.Applied> rules, Attempt attempt) {
    return rules.stream().map(rule -> toJson(rule.source(), rule.held(), attempt)).toList();
  }

  private static ObjectNode toJson(StoredRule source, HeldRule held, Attempt attempt) {
    Subject owner = source.owner();
    ObjectNode json =
        RuleJson.write(source)
            .put("filled_filter", held.filter().toString())
            .put("role", owner.kind() == Subject.Kind.ROLE ? owner.name() : null)
            .put("group", source.group().orElse(null))
            .put("since", held.effect() == Effect.ALLOW ? held.since().toString() : null);
    List<String> beyond = attempt.beyond(held.limits());
    if (!beyond.isEmpty()) {
      beyond.forEach(json.putArray("refused_by")::add);
    }
    return json;
  }
}
