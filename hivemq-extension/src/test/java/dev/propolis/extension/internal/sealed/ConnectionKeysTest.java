package dev.propolis.extension.internal.sealed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConnectionKeysTest {
  private final InstanceKeys instanceKeys = new InstanceKeys(0, 0, 1);
  private final List<ClientKey> forgotten = new ArrayList<>();
  private final ConnectionKeys keys = new ConnectionKeys(() -> instanceKeys, forgotten::add);

  @Test
  void keyThatTheRelayTakesAfterTheCloseIsForgotten() throws Exception {
    ClientKey first = key(1);
    ClientKey late = key(2);
    keys.adopt(first);
    keys.close();

    keys.adopt(late);

    assertThat(forgotten).containsExactly(first, late);
  }

  @Test
  void lateKeyStaysWhileTheNextConnectionUsesIt() throws Exception {
    ClientKey late = key(1);
    keys.close();
    new ConnectionKeys(() -> instanceKeys, forgotten::add).adopt(late);

    keys.adopt(late);

    assertThat(forgotten).isEmpty();
  }

  @Test
  void thirdKeyPushesTheOldestOut() throws Exception {
    List<ClientKey> all = List.of(key(1), key(2), key(3));

    all.forEach(keys::adopt);

    assertThat(forgotten).containsExactly(all.get(0));
    assertThat(keys.current()).isEqualTo(all.get(2));
    assertThat(keys.withId(all.get(1).id())).isPresent();
  }

  private static ClientKey key(int second) throws Exception {
    Instant issuedAt = Instant.ofEpochSecond(second);
    SigningKey holder = SigningKey.generate();
    Bytes relayKey = Bytes.copyOf(Entropy.bytes(EnrolledRelay.KEY_SIZE));
    SignedGrant grant =
        SignedGrant.sign(
            CertifiedSigner.certify(holder, holder, issuedAt),
            new Grant(
                "bed",
                "edge",
                holder.verifyingKey(),
                issuedAt,
                issuedAt,
                null,
                new Policy(List.of(), List.of(), List.of())));
    return new ClientKey(
        Hello.create(grant, holder, relayKey, Secret.generate()), holder.verifyingKey());
  }
}
