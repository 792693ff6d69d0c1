package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.it.ta.Tampering.concat;
import static dev.propolis.protocol.internal.sealed.RelayOperation.hello;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;

/** A principal with one hello. */
final class Client {
  static final byte[] CONTENT = concat(new byte[2], "heart rate 72 bpm".getBytes(UTF_8));

  private static final Bytes RUN = Bytes.copyOf(Entropy.bytes(Provenance.RUN_SIZE));

  final String name;
  final SigningKey key;
  final SignedGrant grant;
  final Secret secret = Secret.generate();
  private final Bytes relayKey;
  private final Hello hello;
  private final EnvelopeSealer sealer;

  Client(String name, SigningKey key, SignedGrant grant, Bytes relayKey) throws FormatException {
    this.name = name;
    this.key = key;
    this.grant = grant;
    this.relayKey = relayKey;
    hello = Hello.create(grant, key, relayKey, secret);
    sealer = new EnvelopeSealer(hello.keyId(), secret, Leg.UP);
  }

  /** The same principal and grant, with another secret. */
  Client rekeyed() throws FormatException {
    return new Client(name, key, grant, relayKey);
  }

  byte[] hello() {
    return hello.toByteArray();
  }

  Bytes keyId() {
    return hello.keyId();
  }

  Provenance provenance(Instant sentAt, Instant expiresAt, boolean retain, boolean will) {
    return new Provenance(retain, will, false, name, RUN, will ? 0 : 1, sentAt, expiresAt);
  }

  Provenance provenance(Instant sentAt) {
    return provenance(sentAt, null, false, false);
  }

  byte[] seal(String topic) {
    return seal(topic, provenance(NOW), CONTENT);
  }

  byte[] seal(String topic, Provenance provenance, byte[] content) {
    return sealer.seal(topic, provenance, content);
  }

  byte[] open(String topic, byte[] down) throws FormatException, NotAuthenticException {
    return new EnvelopeOpener(secret).open(topic, Envelope.parse(down, Leg.DOWN));
  }

  byte[] seal(String topic, Content content) {
    return sealer.seal(topic, provenance(NOW), content);
  }

  byte[] read(String topic, byte[] down) throws FormatException, NotAuthenticException {
    return new EnvelopeOpener(secret).read(topic, Envelope.parse(down, Leg.DOWN)).payload();
  }
}
