package dev.propolis.protocol.internal.discovery;

import static dev.propolis.protocol.internal.Fuzzing.refusesCleanly;
import static dev.propolis.protocol.internal.Fuzzing.withMutations;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.propolis.protocol.internal.Fuzzing;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What a device reads before it knows whom it is talking to. */
class ServerProofFuzzTest {
  private static final SigningKey IDENTITY = Fuzzing.key("identity");
  private static final KeyHash HASH = KeyHash.of(IDENTITY.verifyingKey());
  private static final byte[] NONCE = new byte[ServerProof.NONCE_SIZE];
  private static final String URL = "https://as.example";

  static Stream<Arguments> proofs() throws FormatException {
    HttpsUrl url = HttpsUrl.parse(URL);
    return withMutations(
        ServerProof.sign(IDENTITY, NONCE, url, List.of()),
        (new EnrolmentCode(url, HASH).prefix() + "s".repeat(43)).getBytes(UTF_8));
  }

  @MethodSource
  @FuzzTest
  void proofs(byte @NotNull [] input) {
    refusesCleanly(() -> assertThat(ServerProof.verify(input, NONCE, HASH).url()).isEqualTo(URL));
    refusesCleanly(() -> EnrolmentCode.parse(new String(input, UTF_8)));
  }
}
