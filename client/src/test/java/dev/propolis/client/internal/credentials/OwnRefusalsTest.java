package dev.propolis.client.internal.credentials;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.PropolisException;
import dev.propolis.client.PropolisException.Kind;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OwnRefusalsTest implements TokenSource {
  private final PropolisException refused =
      new PropolisException(Kind.REFUSED, "not allowed", 0x87, "out_of_scope");

  private final List<List<ReportedRefusal>> reports = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> answer = new CompletableFuture<>();
  private final OwnRefusals refusals = new OwnRefusals(this, Instant::now);

  @Override
  public Credentials fetch(String cnonce) {
    throw new AssertionError("a report needs no token");
  }

  /** Answers late, and as a server of an older release does. */
  @Override
  public <T> T call(
      String path, Map<String, Object> parameters, String what, JsonMembers.Reader<T> reader) {
    reports.add(
        assertDoesNotThrow(
            () ->
                ReportedRefusal.readClientReport(
                    JsonMembers.parse(JSONObjectUtils.toJSONString(parameters), "report"))));
    answer.join();
    throw new PropolisException(Kind.SERVER_UNAVAILABLE, "HTTP 403", null);
  }

  @Test
  void theFirstLeavesAtOnceAndTheRestTogetherWithoutHoldingTheCallerUp() {
    IntStream.range(0, 1000).forEach(i -> refusals.onPublish("a", refused));
    refusals.onSubscribe("s/#", new PropolisException(Kind.PROTECTION_UNAVAILABLE, "no TEE", null));
    refusals.onPublish("b", new PropolisException(Kind.INVALID, "too large", null));

    CompletableFuture<Void> stopped = refusals.stop();
    answer.complete(null);

    assertThat(stopped).succeedsWithin(Duration.ofMinutes(1));
    assertThat(reports).hasSize(2);
    assertThat(reports.get(1))
        .extracting(ReportedRefusal::event, ReportedRefusal::reason, ReportedRefusal::count)
        .containsExactly(
            tuple("publish_refused", "out_of_scope", 999),
            tuple("subscribe_refused", "protection_unavailable", 1));
  }

  @Test
  void aClientWithoutRefusalsSendsNothing() {
    assertThat(refusals.stop()).isCompleted();
    assertThat(reports).isEmpty();
  }
}
