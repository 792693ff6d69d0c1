package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.PolicyApi.ChangedRule;
import dev.propolis.adminapi.internal.PolicyApi.ListedRule;
import dev.propolis.adminapi.internal.PolicyApi.NewRule;
import dev.propolis.adminapi.internal.PolicyApi.RuleList;
import dev.propolis.adminapi.internal.Subject;
import java.time.Clock;
import java.time.Instant;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/**
 * The routes for the rules of clients and roles: the only ones that resource owners can use too.
 */
@RestController
@RequestMapping("/admin/v1/{kind:clients|roles}/{name}/rules")
record RuleController(Rules rules, DirectoryStore directory, Clock clock) {

  /** Add a rule to a subject. */
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  ChangedRule addSubjectRule(
      @AuthenticationPrincipal Authority caller,
      @PathVariable String kind,
      @PathVariable String name,
      @RequestBody NewRule request) {
    return describe(
        rules.add(caller, Subjects.fromRoute(kind, name), RuleTerms.fromRequest(request)));
  }

  /** List a subject's own rules. */
  @GetMapping
  RuleList listSubjectRules(
      @AuthenticationPrincipal Authority caller,
      @PathVariable String kind,
      @PathVariable String name) {
    Subject owner = Subjects.fromRoute(kind, name);
    directory.require(owner);
    Instant now = clock.instant();
    return new RuleList(
        rules.list(caller, owner).stream()
            .map(rule -> new ListedRule(rule.describe(), !rule.terms().isLiveAt(now)))
            .toList());
  }

  /** Remove a rule from a subject. */
  @DeleteMapping("/{id}")
  ChangedRule removeSubjectRule(
      @AuthenticationPrincipal Authority caller,
      @PathVariable String kind,
      @PathVariable String name,
      @PathVariable String id) {
    return describe(rules.remove(caller, Subjects.fromRoute(kind, name), id));
  }

  private static ChangedRule describe(PolicyChanges.Outcome<StoredRule> outcome) {
    return new ChangedRule(outcome.result().describe(), outcome.change());
  }
}
