package dev.propolis.as.internal.policy;

import static java.util.Objects.requireNonNull;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.text.Bidi;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.SpoofChecker;
import com.ibm.icu.text.UnicodeSet;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** A name, with what it shares with those that look like it. */
  record Looks(String name, String skeleton, String folded) {
    static Looks of(String name) {
      return new Looks(name, skeletonOf(name), UCharacter.foldCase(name, true));
    }
  }

  /** Some new names, and the clients whose names resemble them. */
  static final class Neighbours {
    private final Map<String, Looks> candidates = new HashMap<>();
    private final Map<String, List<String>> bySkeleton = new HashMap<>();
    private final Map<String, List<String>> byFolded = new HashMap<>();

    /**
     * Refuses one of the new names if it could deceive. Otherwise the next must differ from it too.
     */
    Looks admit(String name) {
      if (!Names.isAscii(name)
          && (CHECKER.failsChecks(name)
              || MARKS.failsChecks(Normalizer2.getNFDInstance().normalize(name)))) {
        throw Refusal.invalidRequest(
            "A name must keep to one script, and have no invisible or rare character.");
      }
      Looks looks = requireNonNull(candidates.get(name));
      refuseBeside(name, bySkeleton.getOrDefault(looks.skeleton(), List.of()));
      refuseBeside(name, byFolded.getOrDefault(looks.folded(), List.of()));
      add(looks);
      return looks;
    }

    private void add(Looks looks) {
      bySkeleton.computeIfAbsent(looks.skeleton(), key -> new ArrayList<>()).add(looks.name());
      byFolded.computeIfAbsent(looks.folded(), key -> new ArrayList<>()).add(looks.name());
    }

    private static void refuseBeside(String name, List<String> others) {
      for (String other : others) {
        // Fleets have both bed1 and bedl, or both Bed1 and bed1.
        if (!(Names.isAscii(name) && Names.isAscii(other))) {
          throw Refusal.conflict(
              "The name '" + name + "' looks like that of the client '" + other + "'.");
        }
      }
    }
  }

  /** Takes at least one valid name. Belongs inside {@link Ledger#commit}. */
  Neighbours around(List<String> names) {
    recordNewNames();
    Neighbours found = new Neighbours();
    names.forEach(name -> found.candidates.put(name, Looks.of(name)));
    jdbc.sql(
            "SELECT name, skeleton, folded_name FROM client WHERE skeleton IN (:skeletons) UNION SELECT name, skeleton, folded_name FROM client WHERE folded_name IN (:folded)")
        .param("skeletons", found.candidates.values().stream().map(Looks::skeleton).toList())
        .param("folded", found.candidates.values().stream().map(Looks::folded).toList())
        .query((row, index) -> new Looks(row.getString(1), row.getString(2), row.getString(3)))
        .list()
        .forEach(found::add);
    return found;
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
