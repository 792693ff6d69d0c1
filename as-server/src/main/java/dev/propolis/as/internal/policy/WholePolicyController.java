package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.WholePolicyApi.PolicyOutcome;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for the policy as a whole. */
@RestController
@RequestMapping("/admin/v1/policy")
record WholePolicyController(
    StoredPolicy stored,
    PolicyBases bases,
    PolicyReplacement replacement,
    Ledger ledger,
    Clock clock) {
  private static final String OUTDATED =
      "The policy has changes that this file has not seen, and the file could undo them.";

  /** Export the whole policy, which has no secret. */
  @GetMapping
  WholePolicy exportPolicy() {
    return ledger.commit(
        () -> {
          PolicyFacts policy = stored.read();
          return PolicyExport.of(policy, bases.of(policy));
        });
  }

  /**
   * Replace the whole policy in one transaction, unless it has changed since the request's base.
   */
  @PutMapping
  PolicyOutcome applyPolicy(
      @RequestBody WholePolicy request,
      @RequestParam(defaultValue = "") String source,
      @RequestParam(required = false) @Nullable String expect,
      @RequestParam(defaultValue = "false") String force) {
    PolicyBases.File file = PolicyBases.File.of(request, source);
    if (!List.of("true", "false").contains(force)) {
      throw Refusal.invalidRequest("The parameter force must be true or false.");
    }
    return ledger.commit(
        now -> {
          PolicyFacts before = stored.read();
          PolicyOutcome outcome = replacement.apply(request, before, now);
          if (expect != null && !expect.equals(outcome.fingerprint())) {
            throw Refusal.conflict(
                "The policy would not change as the dry run showed, so nothing was changed. Make a new dry run.");
          } else if (expect == null && force.equals("false") && couldUndo(file, before, outcome)) {
            throw Refusal.conflict(
                OUTDATED + " Nothing was changed. Export again, or review a dry run.");
          }
          bases.noteApplied(file, outcome.differences().isEmpty() ? before : stored.read());
          return outcome;
        });
  }

  /** See what a whole policy would change, and change nothing. */
  @PostMapping("/preview")
  PolicyOutcome previewPolicy(
      @RequestBody WholePolicy request, @RequestParam(defaultValue = "") String source) {
    PolicyBases.File file = PolicyBases.File.of(request, source);
    return ledger.rehearse(
        () -> {
          PolicyFacts before = stored.read();
          PolicyOutcome outcome = replacement.apply(request, before, clock.instant());
          return couldUndo(file, before, outcome)
              ? outcome.withWarning(OUTDATED + " Applying it needs this dry run's fingerprint.")
              : outcome;
        });
  }

  private boolean couldUndo(PolicyBases.File file, PolicyFacts before, PolicyOutcome outcome) {
    return !outcome.differences().isEmpty() && !bases.isUpToDate(file, before);
  }
}
