package dev.propolis.client.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.ScriptedBroker;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.TestCa;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Peers whose certificates lie in the future: to the client, its own clock is far behind. */
class CertificateTimeTest extends ScriptedPeers {
  private static final Instant REAL_TIME = Instant.parse("2150-06-01T00:00:00Z");
  private static final Instant RECENTLY = REAL_TIME.minus(Duration.ofDays(10));
  private static final Instant LONG_BEFORE = REAL_TIME.minus(Duration.ofDays(1000));
  private static final String OPT_IN = ACCOUNT + "tls.time=as";

  @BeforeEach
  void moveAhead() throws Exception {
    serveAs(ca.issue(RECENTLY, TestCa.LOOPBACK));
    replaceBroker(new ScriptedBroker(ca.issue(RECENTLY, "localhost")));
  }

  @Test
  void serversTimeIsUsedOnlyWhenAskedFor() throws Exception {
    assertThat(failureOf(usualFile(ACCOUNT)))
        .hasMessageContainingAll("not yet valid", "tls.time=as");
    assertThat(server.posts).isEmpty();
    assertThat(failureOf(usualFile(OPT_IN))).hasMessageContaining(REACHED_THE_BROKER);
  }

  @Test
  void serverOfAnotherCaOrNameOrWithAnExpiredCertificateGetsNoSecret() throws Exception {
    for (TestCa.Identity identity :
        List.of(
            new TestCa().issue(RECENTLY, TestCa.LOOPBACK),
            ca.issue(RECENTLY, "other.example"),
            ca.issue(LONG_BEFORE, TestCa.LOOPBACK))) {
      serveAs(identity);
      assertThat(failureOf(usualFile(OPT_IN)).kind())
          .isEqualTo(PropolisException.Kind.SERVER_UNAVAILABLE);
      assertThat(server.posts).isEmpty();
    }
  }

  @Test
  void brokerIsHeldToItsCaItsNameAndTheServersTime() throws Exception {
    for (TestCa.Identity identity :
        List.of(
            new TestCa().issue(RECENTLY, "localhost"),
            ca.issue(RECENTLY, "other.example"),
            ca.issue(LONG_BEFORE, "localhost"),
            ca.issue(REAL_TIME.plus(Duration.ofDays(1)), "localhost"))) {
      replaceBroker(new ScriptedBroker(identity));
      assertThat(failureOf(usualFile(OPT_IN)).kind()).isEqualTo(PropolisException.Kind.CONNECTION);
      assertThat(broker.connections).isEmpty();
    }
  }

  private void serveAs(TestCa.Identity identity) throws Exception {
    replaceServer(identity);
    server.now = REAL_TIME;
  }
}
