package dev.propolis.as;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A server with one broker for each class of policy tests. */
abstract class PolicyFixture {
  @AutoClose static TestServer server;
  static Api api;
  static PolicyApi policy;
  static Api.RegisteredBroker broker;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new TestServer(folder);
    api = server.api;
    policy = new PolicyApi(api);
    broker = api.addBroker("edge");
  }

  /** Moves the clock on, and returns the new time. */
  static Instant pass(long seconds) {
    server.clock.advance(Duration.ofSeconds(seconds));
    return server.clock.peek();
  }

  /** Returns a whole second, up to one second short of this far ahead. */
  static Instant in(long seconds) {
    return server.clock.peek().plusSeconds(seconds).truncatedTo(ChronoUnit.SECONDS);
  }
}
