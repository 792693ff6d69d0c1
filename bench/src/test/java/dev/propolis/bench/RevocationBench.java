package dev.propolis.bench;

import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From sending the request that revokes a client until its idle connection has the DISCONNECT. */
class RevocationBench {
  private static final int SUBSCRIBERS = 1000;
  private static final int REVOKED = 200;

  @Test
  void revokedIdleSubscriberIsDisconnected(@TempDir Path dir) throws Exception {
    List<RawClient> connections = new ArrayList<>();
    try (TestStack stack = new TestStack(dir)) {
      List<Principal> principals = new ArrayList<>();
      for (int i = 0; i < SUBSCRIBERS; i++) {
        principals.add(stack.add("bed" + i, "ward/bed" + i));
        connections.add(principals.get(i).connectRaw().subscribed("ward/bed" + i));
      }
      stack.awaitFeed();

      List<Duration> delays = new ArrayList<>();
      for (int i = 0; i < REVOKED; i++) {
        long start = System.nanoTime();
        principals.get(i).revoke();
        Packets.Packet farewell = connections.get(i).read();
        delays.add(Duration.ofNanos(System.nanoTime() - start));
        farewell.refuses(Packets.DISCONNECT, RefusalReason.CLIENT_REVOKED);
      }
      for (RawClient bystander : connections.subList(REVOKED, SUBSCRIBERS)) {
        bystander.ping().is(Packets.PINGRESP, 0);
      }
      Results.add(
          "revocation, back to back among "
              + SUBSCRIBERS
              + " idle subscribers (simulator): "
              + Results.spread(delays));
    } finally {
      for (RawClient connection : connections) {
        connection.close();
      }
    }
  }
}
