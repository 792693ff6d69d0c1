package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** A file is applied only to a policy that it has seen. */
class OutdatedPolicyFileTest extends PolicyFixture {
  private static final String OUTDATED = "changes that this file has not seen";

  @BeforeAll
  static void leaveTheEmptyState() {
    api.addClient("anyone");
  }

  private static ObjectNode exported() {
    return (ObjectNode) api.admin("GET", "/policy").expect(200).json();
  }

  private static ObjectNode withRole(ObjectNode file, String role) {
    ObjectNode edited = file.deepCopy();
    edited.withArray("roles").addObject().put("name", role);
    return edited;
  }

  private static Answer apply(String query, ObjectNode file) {
    return api.admin("PUT", "/policy?" + query, file);
  }

  private static void assertRefused(String query, ObjectNode file) {
    ObjectNode before = exported();
    assertThat(apply(query, file).expectError(409, "conflict")).contains(OUTDATED);
    assertThat(exported()).isEqualTo(before);
  }

  @Test
  void changeAfterTheExportOrTheDryRunIsNotUndone() {
    String role = policy.role("guarded");
    ObjectNode file = withRole(exported(), "mine");
    assertThat(api.admin("POST", "/policy/preview?source=a", file).body()).doesNotContain(OUTDATED);
    policy.rule(role, "deny sub secret/#");

    assertRefused("source=a", file);
    Answer review = api.admin("POST", "/policy/preview?source=a", file).expect(200);
    assertThat(review.body()).contains(OUTDATED, "role guarded: deny sub secret/#");
    assertRefused("source=a", file);

    apply("source=a&expect=" + review.text("fingerprint"), file).expect(200);
    apply("source=a", withRole(file, "mine-too")).expect(200);
  }

  @Test
  void oneFileIsAppliedEditAfterEditUntilSomebodyElseChangesThePolicy() {
    ObjectNode first = withRole(exported(), "first");
    ObjectNode second = withRole(first, "second");
    apply("source=git", first).expect(200);
    apply("source=git", second).expect(200);
    apply("source=clone", second).expect(200);
    api.admin("POST", "/clients/anyone/suspend").expect(200);
    apply("source=git", first).expect(200);

    policy.role("by-hand");

    assertRefused("source=git", second);
    apply("source=git&force=yes", second).expectError(400, "invalid_request");
    apply("source=git&force=true", second).expect(200);
  }

  @Test
  void secondCopyOfAnExportDoesNotUndoTheFirst() {
    for (String source : List.of("ann", "")) {
      ObjectNode shared = exported();
      apply("source=" + source, withRole(shared, "of-" + source + "one")).expect(200);

      assertRefused("source=bob", withRole(shared, "of-bob"));
      assertRefused("", withRole(shared, "of-bob"));
    }
  }

  @Test
  void fileDoesNotBringBackWhatSomebodyHasTakenBack() {
    ObjectNode file = withRole(exported(), "regretted");
    apply("source=git", file).expect(200);
    api.admin("DELETE", "/roles/regretted").expect(200);

    assertRefused("source=git", file);
    assertRefused("source=clone", file);
    apply("source=git", withRole(exported(), "afresh")).expect(200);
  }

  @Test
  void fileThatWasNeverExportedIsReviewedOnce() {
    ObjectNode file = withRole(exported(), "written").without("base");

    assertRefused("source=new", file);
    apply("source=new&force=true", file).expect(200);
    apply("source=new", withRole(file, "written-later")).expect(200);
    apply("source=new", file.put("base", "x".repeat(40))).expectError(400, "invalid_request");
  }
}
