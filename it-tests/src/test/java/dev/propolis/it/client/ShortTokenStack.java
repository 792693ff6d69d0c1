package dev.propolis.it.client;

import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.Map;

/**
 * Gives tests one stack whose tokens last seconds, whose secrets expire, and which seals {@code
 * sealed/#}.
 */
public final class ShortTokenStack extends SharedStack {
  public static final Duration LIFETIME = Duration.ofSeconds(12);

  @Override
  protected TestStack start(Path dir) throws IOException, ParseException {
    return new TestStack(
        dir, Map.of("PROPOLIS_SECRETLIFETIME", "10h"), "--token-lifetime", LIFETIME.toSeconds());
  }
}
