package dev.propolis.engine;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.bouncycastle.crypto.params.X25519PrivateKeyParameters;

/**
 * Stands in for the authorization server and the relay, under a root key that lives only in this
 * object. Whoever holds it can read everything, so it is for one's own files, tests and benchmarks.
 * A TA under this root can open nothing of a real installation's.
 */
public final class ThrowawayRoot {
  public static final String AUDIENCE = "local";

  private static final Duration LIFETIME = Duration.ofDays(365);

  private final SigningKey root;
  private final CertifiedSigner signer;
  private final X25519PrivateKeyParameters relayKey =
      new X25519PrivateKeyParameters(Entropy.bytes(EnrolledRelay.KEY_SIZE));

  /** The relay's side of one hello. Thread-safe. */
  public static final class Link {
    private final Bytes run = Bytes.copyOf(Entropy.bytes(Provenance.RUN_SIZE));
    private final AtomicLong sequence = new AtomicLong();
    private final EnvelopeSealer sealer;
    private final EnvelopeOpener opener;

    private Link(Bytes keyId, Secret secret) {
      sealer = new EnvelopeSealer(keyId, secret, Leg.DOWN);
      opener = new EnvelopeOpener(secret);
    }

    /** Returns the down envelope that the relay would make of a source's message. */
    public byte[] seal(String origin, String topic, byte[] payload, Instant sentAt)
        throws FormatException {
      return seal(origin, topic, Content.of(MessageProperties.NONE, payload), sentAt);
    }

    /** As the other, for a message that has its stream positions. */
    public byte[] seal(String origin, String topic, Content content, Instant sentAt)
        throws FormatException {
      return sealer.seal(
          topic,
          new Provenance(
              false, false, false, origin, run, sequence.incrementAndGet(), sentAt, null),
          content);
    }

    /** As the other, for a message that may have been handed over before. */
    public byte[] seal(String topic, Provenance provenance, byte[] payload) throws FormatException {
      return sealer.seal(topic, provenance, Content.of(MessageProperties.NONE, payload));
    }

    /** Returns the payload of one of the TA's envelopes. */
    public byte[] open(String topic, byte[] upEnvelope)
        throws FormatException, NotAuthenticException {
      return opener.read(topic, Envelope.parse(upEnvelope, Leg.UP)).payload();
    }
  }

  public ThrowawayRoot() {
    this(SigningKey.generate());
  }

  /** For a test of what was stored under this root. */
  public ThrowawayRoot(SigningKey root) {
    this.root = root;
    signer = CertifiedSigner.certify(root, SigningKey.generate(), Instant.now().plus(LIFETIME));
  }

  public VerifyingKey rootKey() {
    return root.verifyingKey();
  }

  /** Returns what signs manifests and memberships. */
  public CertifiedSigner signer() {
    return signer;
  }

  /** Returns a grant, issued now, that lets the query's TA publish on a sealed output topic. */
  public byte[] grant(String query, String audience, VerifyingKey taKey, String outputTopic)
      throws FormatException {
    return grant(query, audience, taKey, outputTopic, Instant.now());
  }

  /** As the other, with the time that the TA is to take from it. */
  public byte[] grant(
      String query, String audience, VerifyingKey taKey, String outputTopic, Instant now)
      throws FormatException {
    TopicFilter output = TopicFilter.of(outputTopic);
    return SignedGrant.sign(
            signer,
            new Grant(
                QueryPrincipal.of(query),
                audience,
                taKey,
                now,
                signer.notAfter(),
                relay(),
                new Policy(
                    List.of(new Rule(Action.PUBLISH, output)),
                    List.of(),
                    List.of(new Protection(output, ProtectionLevel.SEALED)))))
        .toByteArray();
  }

  public EnrolledRelay relay() {
    return new EnrolledRelay(
        TeeKind.SIMULATOR, Bytes.copyOf(relayKey.generatePublicKey().getEncoded()));
  }

  /** Checks and opens a hello, as the relay does. */
  public Link accept(byte[] encodedHello) throws FormatException, NotAuthenticException {
    Hello hello = Hello.parse(encodedHello);
    hello.verify(rootKey());
    return new Link(hello.keyId(), hello.open(relayKey.getEncoded()));
  }
}
