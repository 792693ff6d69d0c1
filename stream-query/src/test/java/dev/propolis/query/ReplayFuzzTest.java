package dev.propolis.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.audit.LogEncoder;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;

/** Replays the corpus. With JAZZER_FUZZ=1, it looks for new inputs instead. */
class ReplayFuzzTest {
  private static final SigningKey ROOT = SigningKey.generate();
  private static final String SQL =
      """
      CREATE STREAM s (ts TIMESTAMP, k INT NOT NULL, v INT NOT NULL) WITH (topic = 's/+', time = 'ts');
      SELECT k, SUM(v) AS total, MEDIAN(v) AS middle FROM s GROUP BY k, TUMBLINGWINDOW(ss, 1)
      """;
  private static final Duration BOUND = Duration.ofSeconds(60);

  private static Verified<Manifest> manifest;
  private static Memberships memberships;

  @BeforeAll
  static void deploy() throws Exception {
    CertifiedSigner signer = CertifiedSigner.certify(ROOT, ROOT, Instant.EPOCH);
    Deployment deployment =
        new Deployment("q", "edge", ROOT.verifyingKey(), "out", 1, Duration.ofSeconds(1));
    manifest =
        Manifest.verify(
            ManifestSigner.sign(signer, Query.parse(SQL), deployment, Instant.EPOCH),
            ROOT.verifyingKey());
    Membership first =
        Membership.first(manifest.get(), 0, List.of(List.of("a", "b", "c")), Instant.EPOCH);
    List<byte[]> signed =
        List.of(
            first.sign(signer),
            first.next(3000, List.of(List.of("a", "b", "d")), Instant.EPOCH).sign(signer));
    memberships =
        new Memberships(ROOT.verifyingKey(), manifest, after -> after == 0 ? signed : List.of());
  }

  /** The input is messages without their signatures, each as bytes16. */
  @FuzzTest(maxDuration = "10m")
  void aRunIsRefusedOrGivesItsWindowsInOrder(byte[] input) {
    WireReader reader = new WireReader(input, "input");
    Run run = null;
    long next = -1;
    try {
      while (reader.remaining() > 0) {
        OutputMessage message = LogEncoder.readUnsigned(reader.bytes16());
        run =
            run == null
                ? new Run(
                    manifest, memberships, message.index() == 1, false, BOUND, BOUND, delay -> {})
                : run;
        Optional<Run.Result> result = run.accept(message);
        if (result.isPresent()) {
          assertThat(next).isIn(-1L, result.get().heading().first());
          next = result.get().heading().last() + 1;
        }
      }
    } catch (FormatException | ViolationException e) {
      assertThat(e.getMessage()).contains(": ");
    }
  }
}
