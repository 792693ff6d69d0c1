package dev.propolis.protocol.internal.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class FeedJsonTest {
  private static final String PAGE =
      """
      {"version": 1, "revision": 9, "more": false,
       "clients": [{"client": "bed1", "revision": 8, "revoked": false, "tokens_from": 2,
         "allow": [{"action": "pub", "filter": "a/#", "max_qos": 1, "retain": false, "until": 5000},
                   {"action": "sub", "filter": "b", "share_groups": ["g"]}],
         "deny": [{"action": "pub", "filter": "a/x"}]},
         {"client": "bed2", "revision": 9, "revoked": true, "retired": true, "tokens_from": 0, "allow": [], "deny": []}],
       "tokens": [{"jti": "t", "until": 7000}, {"jti": "u", "until": 7000, "client": "bed1", "issued": 4}],
       "topics": {"protect": [["a/+", "sealed"]], "keep_retained": ["c/#"], "end_retained": ["#"]}}
      """;

  @Test
  void writesWhatItReads() throws Exception {
    assertThat(JSONObjectUtils.parse(FeedJson.write(FeedJson.parse(PAGE))))
        .isEqualTo(JSONObjectUtils.parse(PAGE));
  }

  @Test
  void aRightEndsAtItsExpiry() throws Exception {
    ClientAuthorization authorization = FeedJson.parse(PAGE).clients().get(0);
    Instant end = Instant.ofEpochMilli(5000);

    assertThat(authorization.policyAt(end.minusMillis(1)).allows(Action.PUBLISH, "a/b")).isTrue();
    assertThat(authorization.policyAt(end).allows(Action.PUBLISH, "a/b")).isFalse();
    assertThat(authorization.nextChangeAfter(Instant.EPOCH)).contains(end);
    assertThat(authorization.nextChangeAfter(end)).isEmpty();
  }

  @Test
  void refusesAPageThatItCannotReadWhole() {
    for (String damaged :
        List.of(
            "null",
            PAGE.substring(0, 100),
            PAGE.replace("\"version\": 1", "\"version\": 2"),
            PAGE.replace("\"revoked\": false,", ""),
            PAGE.replace("sealed", "newer"),
            PAGE.replace("\"max_qos\": 1", "\"max_qos\": 3"))) {
      assertThatThrownBy(() -> FeedJson.parse(damaged)).isInstanceOf(FormatException.class);
    }
  }
}
