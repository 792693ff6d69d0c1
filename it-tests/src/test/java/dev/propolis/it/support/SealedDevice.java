package dev.propolis.it.support;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.KeyClaim;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.io.IOException;
import java.time.Instant;

/** A publisher on sealed topics that costs one socket and no thread, for fleets and floods. */
public final class SealedDevice implements AutoCloseable {
  public final RawClient raw;
  private final String name;
  private final EnvelopeSealer sealer;
  private final EnvelopeOpener opener;
  private final Bytes run = Bytes.copyOf(Entropy.bytes(Provenance.RUN_SIZE));
  private long sequence;

  /** Connects {@code raw} under a token, a grant and a key of its own. */
  public SealedDevice(Principal principal, String suffix, RawClient raw) throws Exception {
    this.raw = raw;
    name = principal.name();
    SigningKey identity = SigningKey.generate();
    JsonMembers answer =
        JsonMembers.parse(
            principal.post(
                "/token", "propolis_key_claim=" + Base64Url.encode(KeyClaim.sign(name, identity))),
            "answer");
    SignedGrant grant = SignedGrant.parse(Base64Url.decode(answer.text("propolis_grant"), "grant"));
    Bytes relayKey =
        grant
            .verify(VerifyingKey.of(Base64Url.decode(answer.text("propolis_root_key"), "root")))
            .get()
            .relay()
            .publicKey();
    Secret secret = Secret.generate();
    Hello hello = Hello.create(grant, identity, relayKey, secret);
    sealer = new EnvelopeSealer(hello.keyId(), secret, Leg.UP);
    opener = new EnvelopeOpener(secret);
    Secret proofKey =
        Secret.of(Base64Url.decode(answer.object("cnf").object("jwk").text("k"), "key"));
    raw.connect(
            name + ":" + suffix,
            new Principal.Token(answer.text("access_token"), proofKey::hmacSha256),
            Packets.userProperty(SealedMqtt.HELLO_PROPERTY, Base64Url.encode(hello.toByteArray())),
            null)
        .is(Packets.CONNACK, 0);
  }

  /** Returns its next PUBLISH. A device keeps to one topic. */
  public byte[] packet(int qos, String topic, byte[] payload) {
    return Packets.publish(2 * qos, topic, new byte[0], seal(topic, payload));
  }

  public byte[] seal(String topic, byte[] payload) {
    return seal(topic, Packets.content(payload));
  }

  public byte[] seal(String topic, Content content) {
    Provenance provenance =
        new Provenance(false, false, false, name, run, ++sequence, Instant.now(), null);
    return sealer.seal(topic, provenance, content);
  }

  public byte[] open(String topic, byte[] envelope) throws Exception {
    return opener.read(topic, Envelope.parse(envelope, Leg.DOWN)).payload();
  }

  @Override
  public void close() throws IOException {
    raw.close();
  }
}
