package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.PolicyApi.NewRule;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.Authority;
import dev.propolis.as.internal.policy.PolicyChanges;
import dev.propolis.as.internal.policy.RuleTerms;
import dev.propolis.as.internal.policy.Rules;
import dev.propolis.as.internal.policy.StoredRule;
import dev.propolis.protocol.internal.policy.Limits;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;
import tools.jackson.databind.node.ObjectNode;

/** The rules of clients and roles: the only pages that resource owners can use too. */
@ConsoleController
@RequestMapping(RulePages.PATH)
record RulePages(Rules rules, Listings listings, Notices notices, Clock clock) {
  static final String PATH = "/console/rules";

  @GetMapping
  Page list(@AuthenticationPrincipal Person person, @RequestAttribute Form form) {
    Authority caller = person.authority();
    Paging<Listings.RulePlace> places =
        Paging.of(
            form,
            PATH,
            listings.rules(form.text("search")).stream()
                .filter(place -> caller.governs(place.filter().widest()))
                .toList());
    Set<Long> ids = places.items().stream().map(Listings.RulePlace::id).collect(Collectors.toSet());
    List<StoredRule> shown =
        places.items().stream()
            .map(Listings.RulePlace::subject)
            .distinct()
            .flatMap(subject -> rules.list(caller, subject).stream())
            .filter(rule -> ids.contains(rule.id()))
            .toList();
    return new Page("rules", "Rules")
        .listing(form, places)
        .with("rules", shown)
        .with("now", clock.instant());
  }

  @PostMapping
  View add(@AuthenticationPrincipal Person person, @RequestAttribute Form form) {
    return form.attempt(
        () -> list(person, form),
        () -> {
          Subject subject = subject(form);
          PolicyChanges.Outcome<StoredRule> outcome =
              rules.add(person.authority(), subject, terms(form));
          return notices.done(
              "Added rule " + outcome.result().id() + " to the " + subject + ".",
              outcome.result().terms().effect() == Effect.DENY
                  ? outcome.olderGrantsExpireAt()
                  : Optional.empty(),
              pageOf(person, subject));
        });
  }

  @PostMapping("/remove")
  View remove(@AuthenticationPrincipal Person person, @RequestAttribute Form form) {
    Subject subject = subject(form);
    String id = form.text("id");
    String next = pageOf(person, subject);
    if (!form.isConfirmed()) {
      String terms =
          rules.list(person.authority(), subject).stream()
              .filter(rule -> Long.toString(rule.id()).equals(id))
              .findFirst()
              .map(rule -> ": " + rule.terms())
              .orElse("");
      return form.askToConfirm(
          "Remove rule " + id, "The " + subject + " loses this rule" + terms, next);
    }
    return notices.done(
        "Removed rule " + id + ".",
        rules.remove(person.authority(), subject, id).olderGrantsExpireAt(),
        next);
  }

  private static Subject subject(Form form) {
    return form.text("kind").equals("roles")
        ? Subject.role(form.validName("name"))
        : Subject.client(form.clientName("name"));
  }

  private static String pageOf(Person person, Subject subject) {
    return person.isAdministrator()
        ? new Wording().linkTo(subject)
        : PATH + "?search=" + new Wording().encoded(subject.name());
  }

  /** Goes through the admin API's reader, so that both take exactly the same rules. */
  private static RuleTerms terms(Form form) {
    ObjectNode rule =
        Json.object()
            .put("effect", form.text("effect"))
            .put("action", form.text("action"))
            .put("filter", form.text("filter"));
    if (form.has("expires")) {
      rule.put("expires_at", form.text("expires") + "Z");
    }
    if (form.has("max_qos")) {
      rule.put("max_qos", form.number("max_qos", "The QoS", 0, Limits.HIGHEST_QOS));
    }
    if (form.has("no_retain")) {
      rule.put("retain", false);
    }
    if (form.has("no_share") && form.has("share_groups")) {
      throw Refusal.invalidRequest("Either name share groups, or allow none.");
    }
    if (form.has("no_share") || form.has("share_groups")) {
      form.words("share_groups").forEach(rule.putArray("share_groups")::add);
    }
    return RuleTerms.fromRequest(new Members(rule).as(NewRule.class));
  }
}
