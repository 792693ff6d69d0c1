package dev.propolis.protocol.internal.tee;

import static dev.propolis.protocol.internal.Fuzzing.refusesCleanly;
import static dev.propolis.protocol.internal.Fuzzing.withMutations;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.fail;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.propolis.protocol.internal.Fuzzing;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.feed.SeenToken;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What a broker's host sends to the authorization server. */
class BrokerInputFuzzTest {
  private static final VerifyingKey ROOT = Fuzzing.key("root").verifyingKey();
  private static final Challenge CHALLENGE = new Challenge(Fuzzing.secret("challenge"));

  /** All but the tags is right. */
  static Stream<Arguments> endorsements() {
    byte[] key = new Challenge(Fuzzing.secret("device")).publicKey().toByteArray();
    WireWriter writer = WireWriter.object(ObjectType.ENDORSEMENT).bytes(ROOT.toByteArray());
    writer.bytes(CHALLENGE.publicKey().toByteArray()).bytes(key).u8(2);
    writer.u8(1).u8(3).u32(1).bytes(key);
    writer.u8(2).u8(3).u32(1).bytes(ROOT.toByteArray());
    return withMutations(writer.bytes(new byte[64]).toByteArray());
  }

  @MethodSource
  @FuzzTest
  void endorsements(byte @NotNull [] input) {
    refusesCleanly(() -> fail("forged a TEE of the kind " + CHALLENGE.verify(input, ROOT).kind()));
  }

  static Stream<Arguments> seenTokens() {
    return withMutations(SeenToken.write(List.of(new SeenToken("bed", 7, "id"))), "null");
  }

  @MethodSource
  @FuzzTest
  void seenTokens(byte @NotNull [] input) {
    refusesCleanly(() -> SeenToken.parse(new String(input, UTF_8)));
  }

  static Stream<Arguments> activity() {
    return withMutations(
        new ActivityReport(
                1,
                2,
                3,
                List.of(
                    new ReportedConnection(
                        1, "bed", "bed:1", "::1", Instant.EPOCH, "exporter", List.of("a/#"), 1, 0)),
                List.of(4L),
                List.of(
                    new ReportedRefusal(
                        "publish_refused",
                        "bed",
                        "bed:1",
                        "t",
                        "out_of_scope",
                        "no",
                        1,
                        Instant.EPOCH)),
                List.of(new ReportedCertificate("CN=edge", Instant.EPOCH)))
            .write(),
        "null");
  }

  @MethodSource
  @FuzzTest
  void activity(byte @NotNull [] input) {
    refusesCleanly(
        () -> ActivityReport.read(JsonMembers.parse(new String(input, UTF_8), "report")));
    refusesCleanly(
        () ->
            ReportedRefusal.readClientReport(
                JsonMembers.parse(new String(input, UTF_8), "report")));
  }
}
