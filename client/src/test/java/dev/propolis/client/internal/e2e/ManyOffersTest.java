package dev.propolis.client.internal.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.e2e.Credential;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What saves a publisher time must let no one in. */
class ManyOffersTest {
  private final TestPeers peers = new TestPeers();

  @Test
  void onlyTheAuthenticOnesOfACrowdAreAdmitted() throws Exception {
    Roster roster = new Roster();
    List<String> names = IntStream.range(0, 20).mapToObj(i -> "desk" + i).toList();
    for (String name : names) {
      roster.note(name, offerOf(peers, name), 0);
    }
    byte[] altered = offerOf(peers, "altered");
    altered[altered.length - 10] ^= 1;
    roster.note("altered", altered, 0);
    roster.note("stranger", offerOf(new TestPeers(), "stranger"), 0);
    roster.note("misplaced", offerOf(peers, "other"), 0);
    roster.note("gone", new byte[0], 0);
    roster.update(peers.of("bed", "e2e/#"), new Events(event -> {}));
    assertThat(roster.recipients())
        .map(each -> each.offer().clientId())
        .containsExactlyInAnyOrderElementsOf(names);
  }

  @Test
  void grantThatWasTakenVouchesForNoOther() throws Exception {
    Credentials ours = peers.of("bed", "e2e/#");
    Judge judge = ours.peers().judge();
    Credential genuine = Offer.parse(offerOf(peers, "desk")).credential();
    assertThat(judge.judge(genuine)).isSameAs(judge.judge(genuine));
    byte[] altered = genuine.encoded().toByteArray();
    altered[altered.length - 10] ^= 1;
    for (Credential other :
        List.of(
            new Credential(Credential.Kind.GRANT, Bytes.copyOf(altered)),
            new Credential(Credential.Kind.CERTIFICATES, genuine.encoded()))) {
      assertThatThrownBy(() -> judge.judge(other)).isInstanceOf(NotAuthenticException.class);
    }
  }

  private static byte[] offerOf(TestPeers root, String name) throws Exception {
    return TestPeers.offer(root.of(name, "e2e/#"), "e2e/#");
  }
}
