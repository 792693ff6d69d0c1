package dev.propolis.query.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.Topics;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;

/**
 * Where a query runs, and on what terms.
 *
 * @param minimumSources 0 if no source may be left out
 * @param silence how long a window waits for a source, or zero for the default. With a minimum,
 *     also how far in event time that many sources must be past a window for it to close without
 *     the others
 */
public record Deployment(
    String name,
    String audience,
    VerifyingKey taKey,
    String outputTopic,
    int minimumSources,
    Duration silence) {
  public static final int MAX_NAME_LENGTH = 57;
  private static final int MAX_TOPIC_BYTES = 1024;
  private static final Duration MAX_SILENCE = Duration.ofMillis(1L << 40);

  /** Returns the principal under which the TA subscribes and publishes. */
  public String principal() {
    return name + QueryPrincipal.SUFFIX;
  }

  void check() throws FormatException {
    Names.checkAscii(audience);
    if (Names.checkAscii(name).length() > MAX_NAME_LENGTH) {
      throw new FormatException("a query's name has at most " + MAX_NAME_LENGTH + " characters");
    } else if (Topics.check(outputTopic).getBytes(UTF_8).length > MAX_TOPIC_BYTES) {
      throw new FormatException("an output topic has at most " + MAX_TOPIC_BYTES + " bytes");
    } else if (minimumSources < 0 || minimumSources > Membership.MAX_SOURCES) {
      throw new FormatException("the minimum of sources is from 0 to " + Membership.MAX_SOURCES);
    } else if (silence.isNegative() || silence.compareTo(MAX_SILENCE) > 0) {
      throw new FormatException("the silence is out of range");
    }
  }
}
