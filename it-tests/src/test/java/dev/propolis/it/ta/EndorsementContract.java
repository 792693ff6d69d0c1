package dev.propolis.it.ta;

import static dev.propolis.it.ta.TeeAssertions.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.engine.StreamIdentity;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.it.ta.TeeAssertions.Result;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.tee.Challenge;
import dev.propolis.protocol.internal.tee.Endorsement;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tee.TeeSession;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What a TEE says of itself to the authorization server, and what its host cannot make it say. */
@ExtendWith(TeeExtension.class)
class EndorsementContract {
  private static final int ENDORSE = 10;
  private static final int DESCRIBE = 16;

  private final Authority authority = Authority.create();
  private final VerifyingKey root = authority.root().verifyingKey();
  private final Challenge challenge = new Challenge(Secret.generate());

  @Test
  void itCoversBothTasWithTheirBuildsBesideASecondRelay(Tee tee) throws Exception {
    Relay relay = Relay.withoutTime(tee, authority);
    Relay.withoutTime(tee, authority);
    StreamIdentity stream = StreamIdentity.create(tee.context, root);

    Endorsement endorsement = challenge.verify(relay.ok(endorse(stream.wrapped())), root);

    Endorsement.Ta<Bytes> own = endorsement.relay();
    assertThat(own.key()).isEqualTo(relay.publicKey);
    assertThat(own.version()).isGreaterThan(1);
    assertThat(own.kind())
        .isIn(
            switch (tee.backend) {
              case SIMULATOR, SANITIZED_SIMULATOR -> List.of(TeeKind.SIMULATOR);
              case OPTEE -> List.of(TeeKind.OPTEE_DEVELOPMENT);
              case BOARD -> List.of(TeeKind.OPTEE_DEVELOPMENT, TeeKind.OPTEE);
            });
    assertThat(endorsement.stream())
        .contains(new Endorsement.Ta<>(own.kind(), own.version(), stream.publicKey()));
    // The instance that the relay opened has given its memory back.
    tee.open(StreamTa.TA_UUID, authority.rootKey(), 1024);
  }

  @Test
  void underTheHostsRootOnlyTheDeviceKeyIsTheSameAndTheWordIsRefused(Tee tee) throws Exception {
    Authority impostor = Authority.create();
    Endorsement real = challenge.verify(Relay.withoutTime(tee, authority).ok(endorse()), root);
    byte[] hosts = Relay.withoutTime(tee, impostor).ok(endorse());

    Endorsement other = challenge.verify(hosts, impostor.root().verifyingKey());
    assertThat(other.deviceKey()).isEqualTo(real.deviceKey()).isNotEqualTo(real.relay().key());
    assertThat(other.relay().key()).isNotEqualTo(real.relay().key());
    assertThat(real.stream()).isEmpty();
    assertThatThrownBy(() -> challenge.verify(hosts, root)).hasMessageContaining("another root");
    System.arraycopy(authority.rootKey(), 0, hosts, 4, VerifyingKey.SIZE);
    assertThatThrownBy(() -> challenge.verify(hosts, root))
        .hasMessageContaining("not from the holder");
  }

  @Test
  void theHostCanChangeNoByteNorAnswerAnotherChallenge(Tee tee) throws Exception {
    byte[] genuine =
        Relay.withoutTime(tee, authority)
            .ok(endorse(StreamIdentity.create(tee.context, root).wrapped()));

    // Among them are the bytes that turn a build for development into one for production.
    for (int at = 0; at < genuine.length; at++) {
      byte[] altered = genuine.clone();
      altered[at] = (byte) (altered[at] == 3 ? 2 : 3);
      assertThatThrownBy(() -> challenge.verify(altered, root))
          .as("byte %d", at)
          .isInstanceOfAny(FormatException.class, NotAuthenticException.class);
    }
    Challenge next = new Challenge(Secret.generate());
    assertThatThrownBy(() -> next.verify(genuine, root)).hasMessageContaining("another challenge");
    System.arraycopy(next.publicKey().toByteArray(), 0, genuine, 4 + VerifyingKey.SIZE, 32);
    assertThatThrownBy(() -> next.verify(genuine, root))
        .hasMessageContaining("not from the holder");
  }

  @Test
  void aStreamKeyOfTheHostsOwnIsNotEndorsed(Tee tee) throws Exception {
    Relay relay = Relay.withoutTime(tee, authority);
    byte[] withOwnKey = StreamIdentity.create(tee.context, root).wrapped().toByteArray();
    System.arraycopy(
        SigningKey.generate().verifyingKey().toByteArray(), 0, withOwnKey, 20, VerifyingKey.SIZE);
    Bytes underOwnRoot =
        StreamIdentity.create(tee.context, Authority.create().root().verifyingKey()).wrapped();

    relay.refuses(RelayStatus.NOT_AUTHENTIC, endorse(Bytes.copyOf(withOwnKey)));
    relay.refuses(RelayStatus.NOT_AUTHENTIC, endorse(underOwnRoot));
  }

  @Test
  void badInputIsRefusedAndKillsNeitherTa(Tee tee) throws Exception {
    Relay relay = Relay.withoutTime(tee, authority);
    byte[] key = challenge.publicKey().toByteArray();
    assertThat(
            relay.runRaw(
                ENDORSE,
                List.of(
                    new byte[0],
                    new byte[32],
                    Arrays.copyOf(key, 31),
                    Arrays.copyOf(key, 33),
                    Arrays.copyOf(key, 131),
                    Arrays.copyOf(key, 133))))
        .containsOnly(RelayStatus.MALFORMED);
    new Relay(tee, authority, 100).refuses(RelayStatus.NO_SPACE, endorse());
    relay.ok(endorse());

    TeeSession stream = tee.open(StreamTa.TA_UUID, authority.rootKey(), 1024);
    assertFails(Result.BAD_PARAMETERS, () -> stream.invoke(DESCRIBE, new byte[99]));
    assertFails(Result.MAC_INVALID, () -> stream.invoke(DESCRIBE, new byte[100]));
  }

  @Test
  void withoutSecureMemoryForTheStreamTaTheRelaySaysSoAndGoesOn(Tee tee) throws Exception {
    tee.assumeQemusMemory();
    Relay relay = Relay.withoutTime(tee, authority);
    Bytes wrapped = StreamIdentity.create(tee.context, root).wrapped();
    TeeSession query = tee.open(StreamTa.TA_UUID, authority.rootKey(), 1024);

    relay.refuses(RelayStatus.NO_SPACE, endorse(wrapped));
    query.close();
    assertThat(challenge.verify(relay.ok(endorse(wrapped)), root).stream()).isPresent();
  }

  private RelayOperation endorse() {
    return RelayOperation.endorse(challenge.publicKey(), Optional.empty());
  }

  private RelayOperation endorse(Bytes wrapped) {
    return RelayOperation.endorse(challenge.publicKey(), Optional.of(wrapped));
  }
}
