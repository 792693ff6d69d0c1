package dev.propolis.as.internal.policy;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.text.Bidi;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.SpoofChecker;
import com.ibm.icu.text.UnicodeSet;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Names;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Keeps one client from passing for another on a screen, by Unicode's UTS #39. */
@Repository
class Lookalikes {
  private static final SpoofChecker CHECKER =
      new SpoofChecker.Builder()
          .setChecks(SpoofChecker.RESTRICTION_LEVEL | SpoofChecker.MIXED_NUMBERS)
          .setRestrictionLevel(SpoofChecker.RestrictionLevel.HIGHLY_RESTRICTIVE)
          .setAllowedChars(new UnicodeSet(SpoofChecker.RECOMMENDED).addAll("._@-:+ "))
          .build();

  // It takes decomposed text. Given any other, ICU4J 78 overlooks a mark that is repeated at the
  // end.
  private static final SpoofChecker MARKS =
      new SpoofChecker.Builder()
          .setChecks(SpoofChecker.INVISIBLE | SpoofChecker.HIDDEN_OVERLAY)
          .build();

  private final JdbcClient jdbc;

  Lookalikes(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** Refuses a valid name that could deceive. Belongs inside {@link Ledger#commit}. */
  void requireDistinct(String name) {
    if (!Names.isAscii(name)
        && (CHECKER.failsChecks(name)
            || MARKS.failsChecks(Normalizer2.getNFDInstance().normalize(name)))) {
      throw Refusal.invalidRequest(
          "A name must keep to one script, and have no invisible or rare character.");
    }
    recordNewNames();
    for (String other :
        jdbc.sql(
                "SELECT name FROM client WHERE skeleton = ? UNION SELECT name FROM client WHERE folded_name = ?")
            .params(skeletonOf(name), UCharacter.foldCase(name, true))
            .query((row, index) -> row.getString(1))
            .list()) {
      // Fleets have both bed1 and bedl, or both Bed1 and bed1.
      if (!(Names.isAscii(name) && Names.isAscii(other))) {
        throw Refusal.conflict(
            "The name '" + name + "' looks like that of the client '" + other + "'.");
      }
    }
  }

  /** SQL cannot compute them, so those of an upgraded database are recorded here too. */
  private void recordNewNames() {
    for (String name :
        jdbc.sql("SELECT name FROM client WHERE skeleton IS NULL")
            .query((row, index) -> row.getString(1))
            .list()) {
      jdbc.sql("UPDATE client SET skeleton = ?, folded_name = ? WHERE name = ?")
          .params(skeletonOf(name), UCharacter.foldCase(name, true), name)
          .update();
    }
  }

  /** Is the same for two names that look alike in a line that runs from left to right. */
  private static String skeletonOf(String name) {
    return CHECKER.getBidiSkeleton(Bidi.DIRECTION_LEFT_TO_RIGHT, name);
  }
}
