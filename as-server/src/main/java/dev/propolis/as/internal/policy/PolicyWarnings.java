package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.TopicApi.Loss;
import dev.propolis.adminapi.internal.TopicApi.PlacedQuery;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Service;

/** Says what a whole policy does that its author may not expect. */
@Service
record PolicyWarnings(SealedTopicUsers queries, ProtectionPreview preview) {
  private static final int MAX_NAMES = 10;

  /** Call it once the existing clients have their new rules. */
  List<String> ofLevels(List<Protection> before, List<Protection> after) {
    List<String> warnings = new ArrayList<>();
    for (Protection old : before) {
      if (after.stream()
          .noneMatch(
              each -> each.filter().covers(old.filter()) && strength(each) >= strength(old))) {
        warnings.add(
            "This weakens the protection of " + filterOf(old) + ", which was " + old.label() + ".");
      }
    }
    for (PlacedQuery query : queries.stoppedBetween(before, after)) {
      warnings.add(
          "This stops the query "
              + query.name()
              + " on "
              + query.audience()
              + ", whose topics must be sealed.");
    }
    for (Protection added : after.stream().filter(each -> !before.contains(each)).toList()) {
      if (added.unsigned()) {
        warnings.add(
            "Without signatures on "
                + filterOf(added)
                + ", a subscriber and the broker together can forge messages for the other subscribers.");
      }
      List<String> losers =
          preview.losses(added.filter(), added.level()).stream().map(Loss::name).toList();
      if (!losers.isEmpty()) {
        warnings.add(
            "These clients may be unable to use "
                + filterOf(added)
                + " once it is "
                + added.level().label()
                + ": "
                + some(losers)
                + ".");
      }
    }
    return warnings;
  }

  static List<String> ofClients(PolicyFacts stored, PolicyFacts wanted, List<Fact> removed) {
    List<String> warnings = new ArrayList<>();
    List<String> absent =
        removed.stream()
            .flatMap(fact -> fact.concerns().stream())
            .filter(subject -> subject.kind() == Subject.Kind.CLIENT)
            .map(Subject::name)
            .filter(name -> !wanted.clients().containsKey(name))
            .distinct()
            .sorted()
            .toList();
    if (!absent.isEmpty()) {
      warnings.add(
          "These clients are not in the policy, and so lose all their rules, roles, groups and attributes: "
              + some(absent)
              + ".");
    }
    List<String> added = new ArrayList<>();
    wanted
        .clients()
        .forEach(
            (name, state) -> {
              ClientState actual = stored.clients().get(name);
              if (actual == null
                  && (state == ClientState.ACTIVE || state == ClientState.SUSPENDED)) {
                added.add(name);
              } else if (actual != null && actual != state) {
                warnings.add(
                    "The client %s stays %s, though the policy has it as %s: only its own commands change that."
                        .formatted(name, AdminJson.label(actual), AdminJson.label(state)));
              }
            });
    if (!added.isEmpty()) {
      warnings.add(
          "These clients are new, and cannot log in until their secrets are reset: "
              + some(added)
              + ".");
    }
    return warnings;
  }

  private static int strength(Protection protection) {
    if (protection.level() == ProtectionLevel.SEALED) {
      return 1;
    }
    return protection.unsigned() ? 2 : 3;
  }

  private static String filterOf(Protection protection) {
    return Printable.whole(protection.filter().toString());
  }

  private static String some(List<String> names) {
    return names.size() <= MAX_NAMES
        ? String.join(", ", names)
        : String.join(", ", names.subList(0, MAX_NAMES))
            + " and "
            + (names.size() - MAX_NAMES)
            + " more";
  }
}
