package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.WholePolicyApi.PolicyOutcome;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import java.time.Clock;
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
    StoredPolicy stored, PolicyReplacement replacement, Ledger ledger, Clock clock) {
  /** Export the whole policy, which has no secret. */
  @GetMapping
  WholePolicy exportPolicy() {
    return PolicyExport.of(ledger.commit(stored::read));
  }

  /** Replace the whole policy in one transaction. */
  @PutMapping
  PolicyOutcome applyPolicy(
      @RequestBody WholePolicy request, @RequestParam(required = false) @Nullable String expect) {
    return ledger.commit(
        now -> {
          PolicyOutcome outcome = replacement.apply(request, now);
          if (expect != null && !expect.equals(outcome.fingerprint())) {
            throw Refusal.conflict(
                "The policy would not change as the dry run showed, so nothing was changed. Make a new dry run.");
          }
          return outcome;
        });
  }

  /** See what a whole policy would change, and change nothing. */
  @PostMapping("/preview")
  PolicyOutcome previewPolicy(@RequestBody WholePolicy request) {
    return ledger.rehearse(() -> replacement.apply(request, clock.instant()));
  }
}
