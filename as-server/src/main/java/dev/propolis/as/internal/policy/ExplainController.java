package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.Topics;
import dev.propolis.protocol.internal.wire.FormatException;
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
    Members request = body.json().only("action", "topic");
    Action action = RuleJson.action(request);
    String topic = request.text("topic");
    Explainer.Explanation explanation =
        explainer.explain(client, action, topics(action, topic), TopicFilter.isShared(topic));
    ObjectNode answer =
        Json.object()
            .put("allowed", explanation.reason() == Explainer.Reason.ALLOW_RULE)
            .put("reason", explanation.reason().name().toLowerCase(Locale.ROOT))
            .put("level", explanation.level().label());
    answer.putArray("decided_by").addAll(toJson(explanation.decidedBy()));
    answer.putArray("exceptions").addAll(toJson(explanation.exceptions()));
    ArrayNode missing = answer.putArray("missing_attributes");
    explanation.missingAttributes().forEach(name -> missing.addObject().put("name", name));
    return Json.ok(answer);
  }

  private static TopicFilter topics(Action action, String text) {
    try {
      TopicFilter topics =
          action == Action.PUBLISH
              ? TopicFilter.of(Topics.check(text))
              : TopicFilter.ofSubscription(text);
      Filters.refuseReserved(topics.toString());
      return topics;
    } catch (FormatException e) {
      throw Refusal.invalidRequest("The topic is refused: " + e.getMessage() + ".");
    }
  }

  private static List<ObjectNode> toJson(List<Entitlement.Applied> rules) {
    return rules.stream().map(rule -> toJson(rule.source(), rule.held())).toList();
  }

  private static ObjectNode toJson(StoredRule source, HeldRule held) {
    Subject owner = source.owner();
    return RuleJson.write(source)
        .put("filled_filter", held.filter().toString())
        .put("role", owner.kind() == Subject.Kind.ROLE ? owner.name() : null)
        .put("group", source.group().orElse(null))
        .put("since", held.effect() == Effect.ALLOW ? held.since().toString() : null);
  }
}
