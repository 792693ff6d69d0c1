package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.as.internal.http.Refusal;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * Tells whether a policy file has missed a change, which applying it could undo.
 *
 * <p>An export names the policy that it shows as its <em>base</em>. An edited file keeps that name.
 * It is up to date while the policy is still its base, or still what that same file last made it.
 * So a file in git is applied commit after commit, and of two people's copies only the first gets
 * through. All of this belongs inside {@link Ledger#commit}.
 */
@Repository
record PolicyBases(JdbcClient jdbc) {
  private static final Pattern BASE = Pattern.compile("[0-9a-f]{32}");

  private record LastApply(String source, String result) {}

  /** A file, by the base that it names and by what its caller calls it. Each may be empty. */
  record File(String base, String source) {
    static File of(WholePolicy policy, String source) {
      if (!policy.base().stream().allMatch(BASE.asMatchPredicate())) {
        throw Refusal.invalidRequest("The base must stay as the export gave it.");
      }
      return new File(policy.base().orElse(""), source.isEmpty() ? "" : Fingerprint.of(source));
    }
  }

  /** Returns the base for an export of the stored policy. */
  String of(PolicyFacts stored) {
    return baseOf(stored.fingerprint());
  }

  boolean isUpToDate(File file, PolicyFacts stored) {
    // Clients are never deleted, so nobody has had a right here that could come back.
    if (stored.clients().isEmpty() && stored.facts().isEmpty()) {
      return true;
    }
    String present = stored.fingerprint();
    return file.base().equals(baseOf(present))
        || (!file.source().isEmpty()
            && lastApply(file.base()).equals(Optional.of(new LastApply(file.source(), present))));
  }

  void noteApplied(File file, PolicyFacts result) {
    String left = result.fingerprint();
    // A copy that changes nothing must not outdate the file that has made the policy.
    if (lastApply(file.base()).filter(last -> last.result().equals(left)).isEmpty()) {
      jdbc.sql("DELETE FROM applied_policy_file WHERE base = ?").param(file.base()).update();
      jdbc.sql("INSERT INTO applied_policy_file (base, source, result) VALUES (?, ?, ?)")
          .params(file.base(), file.source(), left)
          .update();
    }
  }

  /**
   * If somebody takes back what a file has changed, the policy is as it was when the file was
   * exported. It then needs another name, or that file would pass for up to date.
   */
  private String baseOf(String policy) {
    String base = policy;
    while (lastApply(base).filter(last -> !last.result().equals(policy)).isPresent()) {
      base = Fingerprint.of(base);
    }
    return base;
  }

  private Optional<LastApply> lastApply(String base) {
    return jdbc.sql("SELECT source, result FROM applied_policy_file WHERE base = ?")
        .param(base)
        .query((row, index) -> new LastApply(row.getString(1), row.getString(2)))
        .optional();
  }
}
